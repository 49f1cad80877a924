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

  # The chart reads the Secret, and no longer gets the token or a checksum of the password.
  set = [{ name = "existingSecret", value = kubernetes_secret_v1.shop.metadata[0].name }]
}
