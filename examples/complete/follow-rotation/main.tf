data "mayfly_revision" "api_key" {
  secret_id = "prod/shop/api-key"
}

ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id  = data.mayfly_revision.api_key.secret_id
  version_id = data.mayfly_revision.api_key.version
}

resource "kubernetes_secret_v1" "api_key" {
  metadata {
    name      = "api-key"
    namespace = var.namespace
  }
  data_wo          = { key = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }
  data_wo_revision = data.mayfly_revision.api_key.number
}
