ephemeral "mayfly_secretsmanager_random_password" "admin" {
  password_length = 40
}

# Pinned: written once, and again only when the pin changes.
resource "mayfly_secretsmanager_secret_version" "admin" {
  secret_id                = "prod/shop/admin"
  secret_string_wo         = ephemeral.mayfly_secretsmanager_random_password.admin.random_password
  secret_string_wo_version = 1
  keep_existing            = true
}

# The generator gives a new password on every run, so read back the stored one.
ephemeral "mayfly_secretsmanager_secret_version" "admin" {
  secret_id = mayfly_secretsmanager_secret_version.admin.arn
  wait_for  = mayfly_secretsmanager_secret_version.admin.number
}

# Tracking: follows the stored password, and repairs any edit.
resource "mayfly_kubernetes_secret" "admin" {
  metadata {
    name      = "admin"
    namespace = var.namespace
  }
  data_wo = { password = ephemeral.mayfly_secretsmanager_secret_version.admin.secret_string }
}
