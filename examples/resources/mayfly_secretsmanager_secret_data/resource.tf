ephemeral "mayfly_secretsmanager_random_password" "db" {}

resource "mayfly_secretsmanager_secret_data" "password" {
  secret_id        = "prod/shop/db"
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
  data_wo_revision = 1
  keep_existing    = true
}

# A change to these keys leaves the password as it is. Every value is stored
# as a JSON string, so the secret gets "port": "5432".
resource "mayfly_secretsmanager_secret_data" "connection" {
  secret_id = "prod/shop/db"
  data_wo   = { host = "db.shop.example", port = 5432, username = "shop" }
}
