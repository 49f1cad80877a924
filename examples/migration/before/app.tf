# Another team keeps this secret: {"api_key": "...", "webhook_token": "..."}.
data "aws_secretsmanager_secret_version" "payments" {
  secret_id = "prod/shop/payments"
}

locals {
  payments = jsondecode(data.aws_secretsmanager_secret_version.payments.secret_string)
}

resource "kubernetes_secret_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data = {
    DB_PASSWORD      = random_password.db.result
    PAYMENTS_API_KEY = local.payments.api_key
  }
}

resource "kubernetes_config_map_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data = {
    DB_ENGINE = "postgres"
    DB_HOST   = local.db_host
    DB_PORT   = "5432"
  }
}

resource "helm_release" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/chart"

  # The checksum rolls the pods when the password changes.
  set           = [{ name = "passwordChecksum", value = sha256(random_password.db.result) }]
  set_sensitive = [{ name = "webhookToken", value = local.payments.webhook_token }]
}

module "mailer" {
  source    = "./modules/mailer"
  namespace = var.namespace
}
