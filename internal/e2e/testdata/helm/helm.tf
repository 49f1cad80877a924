resource "helm_release" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/chart"

  set_wo          = [{ name = "apiKey", value = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }]
  set_wo_revision = data.mayfly_revision.api_key.number
}
