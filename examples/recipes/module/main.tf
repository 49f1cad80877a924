# Without its password argument, the module makes no Secret.
module "cache" {
  source    = "./cache"
  namespace = var.namespace
}

moved {
  from = module.cache.kubernetes_secret_v1.this[0]
  to   = mayfly_kubernetes_secret.cache
}

ephemeral "mayfly_ssm_parameter" "cache" {
  name = "/prod/shop/cache-password"
}

resource "mayfly_kubernetes_secret" "cache" {
  metadata {
    name      = "cache"
    namespace = var.namespace
  }
  data_wo = { password = ephemeral.mayfly_ssm_parameter.cache.value }
}
