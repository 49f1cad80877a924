# /prod/shop/db/read-host becomes DB_READ_HOST.
ephemeral "mayfly_ssm_parameters" "shop" {
  path      = "/prod/shop"
  recursive = true
  env_keys  = true
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_ssm_parameters.shop.values
}
