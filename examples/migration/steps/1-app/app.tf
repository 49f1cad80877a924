ephemeral "mayfly_secretsmanager_secret_version" "payments" {
  secret_id = "prod/shop/payments"
}

ephemeral "mayfly_decode" "payments" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.payments.secret_string
  format = "json"
}

moved {
  from = kubernetes_secret_v1.shop
  to   = mayfly_kubernetes_secret.shop
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data_wo = {
    DB_PASSWORD      = local.db_password
    PAYMENTS_API_KEY = ephemeral.mayfly_decode.payments.values.api_key
    WEBHOOK_TOKEN    = ephemeral.mayfly_decode.payments.values.webhook_token
  }
}

resource "helm_release" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/chart"
  wait      = false

  # The chart gets the Secret's name. The revision rolls the pods, as the checksum did.
  set = [
    { name = "existingSecret", value = mayfly_kubernetes_secret.shop.metadata[0].name },
    { name = "credentials", value = mayfly_kubernetes_secret.shop.revision },
  ]
}
