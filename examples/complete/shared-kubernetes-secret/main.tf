ephemeral "mayfly_secretsmanager_random_password" "session" {}

# This resource used to declare "password" too. It gives the key up, and leaves its value.
resource "mayfly_kubernetes_secret" "app" {
  metadata {
    name      = "app"
    namespace = var.namespace
  }
  data_wo      = { username = "shop" }
  release_keys = ["password"]
}

# This one takes the key over, and keeps the value that it finds.
resource "mayfly_kubernetes_secret_data" "password" {
  metadata {
    name      = mayfly_kubernetes_secret.app.metadata[0].name
    namespace = mayfly_kubernetes_secret.app.metadata[0].namespace
  }
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.session.random_password }
  data_wo_revision = 1
  keep_existing    = true
}
