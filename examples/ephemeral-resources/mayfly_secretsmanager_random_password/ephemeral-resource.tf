ephemeral "mayfly_secretsmanager_random_password" "admin" {
  password_length    = 40
  exclude_characters = "\"'\\{}"
}

resource "mayfly_ssm_parameter" "admin" {
  name             = "/prod/shop/admin-password"
  value_wo         = ephemeral.mayfly_secretsmanager_random_password.admin.random_password
  value_wo_version = 1
  keep_existing    = true
}
