ephemeral "mayfly_ssm_parameters" "shop" {
  path     = "/prod/shop"
  env_keys = true
}

ephemeral "mayfly_encode" "shop" {
  values = ephemeral.mayfly_ssm_parameters.shop.values
  format = "dotenv"
}

# For an application that wants one mounted file.
resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name = "shop"
  }
  data_wo = { ".env" = ephemeral.mayfly_encode.shop.text }
}
