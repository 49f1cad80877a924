ephemeral "mayfly_secretsmanager_secrets" "shop" {
  tags     = { app = "shop", stage = "prod" }
  env_keys = true
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_secretsmanager_secrets.shop.values
}
