ephemeral "mayfly_secretsmanager_random_password" "db" {
  exclude_punctuation = true
}

resource "mayfly_secretsmanager_secret_data" "password" {
  secret_id        = "prod/shop/db"
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
  data_wo_revision = 1
  keep_existing    = true
}

# This stands for a database, whose *_wo_version is the sink's number.
resource "terraform_data" "database" {
  input = mayfly_secretsmanager_secret_data.password.number
}

resource "mayfly_receipt" "password" {
  of         = mayfly_secretsmanager_secret_data.password.receipt
  depends_on = [terraform_data.database]
}
