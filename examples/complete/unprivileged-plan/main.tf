# This needs no right to read the value.
data "mayfly_revision" "api_key" {
  secret_id = "prod/shop/api-key"
}

# timestamp() is unknown in a plan, so this is opened during apply only.
ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id  = data.mayfly_revision.api_key.secret_id
  version_id = data.mayfly_revision.api_key.version
  wait_for   = timestamp()
}

resource "mayfly_kubernetes_secret" "api_key" {
  metadata {
    name      = "api-key"
    namespace = var.namespace
  }
  data_wo          = { key = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }
  data_wo_revision = data.mayfly_revision.api_key.version
}
