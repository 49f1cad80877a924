import {
  to       = mayfly_secretsmanager_secret_version.admin
  identity = { secret_id = "prod/shop/admin" }
}
