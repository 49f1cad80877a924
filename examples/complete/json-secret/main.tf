ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = "prod/shop/db"
}

ephemeral "mayfly_decode" "db" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.db.secret_string
  format = "json"
}

resource "mayfly_kubernetes_secret" "db" {
  metadata {
    name      = "db"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_decode.db.values
}
