ephemeral "mayfly_secretsmanager_random_password" "new" {}

resource "mayfly_secretsmanager_secret_version" "password" {
  secret_id                = "prod/shop/password"
  secret_string_wo         = ephemeral.mayfly_secretsmanager_random_password.new.random_password
  secret_string_wo_version = 1
  keep_existing            = true
}

# number is unknown while a write is planned, so this read comes after it.
ephemeral "mayfly_secretsmanager_secret_version" "password" {
  secret_id = "prod/shop/password"
  wait_for  = mayfly_secretsmanager_secret_version.password.number
}
