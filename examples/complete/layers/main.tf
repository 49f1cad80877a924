ephemeral "mayfly_ssm_parameters" "shared" {
  path     = "/shared"
  env_keys = true
}

ephemeral "mayfly_secretsmanager_secrets" "shop" {
  name_prefix = "prod/shop/"
  env_keys    = true
}

ephemeral "mayfly_file" "overrides" {
  path          = "${path.module}/overrides.env"
  allow_missing = true
}

ephemeral "mayfly_decode" "overrides" {
  text   = ephemeral.mayfly_file.overrides.exists ? ephemeral.mayfly_file.overrides.content : ""
  format = "dotenv"
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  # Later layers win.
  data_wo = merge(
    ephemeral.mayfly_ssm_parameters.shared.values,
    ephemeral.mayfly_secretsmanager_secrets.shop.values,
    ephemeral.mayfly_decode.overrides.values,
  )
}
