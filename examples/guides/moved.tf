moved {
  from = kubernetes_secret_v1.api
  to   = mayfly_kubernetes_secret.api
}

ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id = "prod/shop/api-key"
}

resource "mayfly_kubernetes_secret" "api" {
  metadata {
    name      = "api"
    namespace = "shop"
  }
  data_wo = { API_KEY = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }
}
