ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = "prod/shop/db"
}

ephemeral "mayfly_decode" "db" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.db.secret_string
  format = "json"
}

resource "mayfly_ssm_parameter" "db_password" {
  name     = "/prod/shop/db-password"
  value_wo = ephemeral.mayfly_decode.db.values.password
}
