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

resource "helm_release" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/chart"

  set_wo          = [{ name = "apiKey", value = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }]
  set_wo_revision = data.mayfly_revision.api_key.number
}
