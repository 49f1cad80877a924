# The other stack has: output "db_secret_arn" { value = aws_secretsmanager_secret.db.arn }
data "terraform_remote_state" "database" {
  backend = "local"
  config  = { path = "database/terraform.tfstate" }
}

ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = data.terraform_remote_state.database.outputs.db_secret_arn
}

resource "mayfly_kubernetes_secret" "db" {
  metadata {
    name      = "db"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_secretsmanager_secret_version.db.values
}
