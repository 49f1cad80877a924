ephemeral "mayfly_secretsmanager_random_password" "db" {
  password_length     = 40
  exclude_punctuation = true
}

# The password is pinned: written once, and again only when the pin changes.
resource "mayfly_secretsmanager_secret_data" "password" {
  secret_id        = "prod/shop/db"
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
  data_wo_revision = var.password_revision
  keep_existing    = true
}

# The keys beside it are tracked, so they can change without touching it.
resource "mayfly_secretsmanager_secret_data" "connection" {
  secret_id = "prod/shop/db"
  data_wo   = { host = var.host, username = "shop" }
}

# Everything below follows what is stored, whoever changed it.
data "mayfly_revision" "db" {
  secret_id = mayfly_secretsmanager_secret_data.password.arn
  wait_for  = mayfly_secretsmanager_secret_data.connection.version_id
}

ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id  = data.mayfly_revision.db.secret_id
  version_id = data.mayfly_revision.db.version
}

ephemeral "mayfly_decode" "db" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.db.secret_string
  format = "json"
}

resource "postgresql_role" "shop" {
  name                = "shop"
  login               = true
  password_wo         = ephemeral.mayfly_decode.db.values.password
  password_wo_version = data.mayfly_revision.db.version
}

resource "mayfly_kubernetes_secret" "db" {
  metadata {
    name      = "db"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_decode.db.values
}
