ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id = "prod/shop/api-key"
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "api"
    namespace = "shop"
    labels    = { app = "shop" }
  }
  data_wo = { API_KEY = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }
}
