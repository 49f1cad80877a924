ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id = "prod/shop/api-key"
}

resource "mayfly_ssm_parameter" "api_key" {
  name     = "/prod/shop/api-key"
  value_wo = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string
  key_id   = "alias/shop"
  tags     = { app = "shop" }
}
