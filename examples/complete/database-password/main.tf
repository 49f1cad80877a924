# 1. Generate. This gives a new password in every run.
ephemeral "mayfly_secretsmanager_random_password" "db" {
  password_length     = 40
  exclude_punctuation = true
}

# 2. Store. The pin lets it be written once, and again when it is 90 days old.
resource "mayfly_secretsmanager_secret_data" "password" {
  secret_id        = "prod/shop/db"
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
  data_wo_revision = var.password_revision
  keep_existing    = true
  rotate_after     = "90d"
}

# 3. Read back. Everything else uses what is stored, whoever changed it.
ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = mayfly_secretsmanager_secret_data.password.arn
  wait_for  = mayfly_secretsmanager_secret_data.password.number
}

resource "postgresql_role" "shop" {
  name                = "shop"
  login               = true
  password_wo         = ephemeral.mayfly_secretsmanager_secret_version.db.values.password
  password_wo_version = mayfly_secretsmanager_secret_data.password.number
}

# If the role's update fails, the next apply sends the password again.
resource "mayfly_receipt" "password" {
  of         = mayfly_secretsmanager_secret_data.password.receipt
  depends_on = [postgresql_role.shop]
}

# It names the role, so it changes only after the role has.
resource "mayfly_kubernetes_secret" "db" {
  metadata {
    name      = "db"
    namespace = var.namespace
  }
  data_wo = {
    host     = var.host
    username = postgresql_role.shop.name
    password = ephemeral.mayfly_secretsmanager_secret_version.db.values.password
  }
}
