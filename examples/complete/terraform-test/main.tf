ephemeral "mayfly_ssm_parameters" "shop" {
  path     = "/prod/shop"
  env_keys = true
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_ssm_parameters.shop.values
}

output "secret" {
  value = mayfly_kubernetes_secret.shop.metadata[0]
}
