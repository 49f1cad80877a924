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
    DB_PASSWORD      = local.db_password
    PAYMENTS_API_KEY = local.payments.api_key
    WEBHOOK_TOKEN    = local.payments.webhook_token
  }
}

resource "helm_release" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/chart"
  wait      = false

  # The checksum rolls the pods when the password changes.
  set           = [{ name = "credentials", value = sha256(local.db_password) }]
  set_sensitive = [{ name = "webhookToken", value = local.payments.webhook_token }]
}
