data "mayfly_revision" "api_key" {
  secret_id = "prod/shop/api-key"
}

# Reading by version keeps the value and the number in step.
ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id  = data.mayfly_revision.api_key.secret_id
  version_id = data.mayfly_revision.api_key.version
}

# Another provider's write-only argument now follows each rotation.
resource "kubernetes_secret_v1" "api_key" {
  metadata {
    name = "api-key"
  }
  data_wo          = { key = ephemeral.mayfly_secretsmanager_secret_version.api_key.secret_string }
  data_wo_revision = data.mayfly_revision.api_key.number
}

# Something that reads the secret by itself needs only the ARN.
output "api_key_arn" {
  value = data.mayfly_revision.api_key.arn
}
