ephemeral "mayfly_secretsmanager_random_password" "admin" {}

resource "mayfly_secretsmanager_secret_version" "admin" {
  secret_id                = "prod/shop/admin"
  secret_string_wo         = ephemeral.mayfly_secretsmanager_random_password.admin.random_password
  secret_string_wo_version = 1
  keep_existing            = true
}
