ephemeral "mayfly_secretsmanager_random_password" "session" {}

# Adds one generated key to a Secret that a chart has made.
resource "mayfly_kubernetes_secret_data" "session" {
  metadata {
    name      = "shop"
    namespace = "shop"
  }
  data_wo          = { SESSION_KEY = ephemeral.mayfly_secretsmanager_random_password.session.random_password }
  data_wo_revision = 1
  keep_existing    = true
}
