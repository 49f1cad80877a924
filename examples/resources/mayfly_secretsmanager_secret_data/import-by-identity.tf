import {
  to       = mayfly_secretsmanager_secret_data.connection
  identity = { secret_id = "prod/shop/db" }
}
