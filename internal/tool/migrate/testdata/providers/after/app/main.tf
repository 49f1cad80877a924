terraform {
  required_providers {
    aws    = { source = "hashicorp/aws" }
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

variable "pgp_key" {
  type    = string
  default = null
}

resource "mayfly_iam_access_key" "app" {
  user          = "app"
  secret_id     = aws_secretsmanager_secret.app_key.arn
  keep_existing = true

  lifecycle {
    precondition {
      condition     = var.pgp_key == null
      error_message = "pgp_key is not offered by mayfly_iam_access_key."
    }
  }
}

resource "aws_secretsmanager_secret" "app_key" {
  name_prefix = "app-app-key-"
  description = "The key of aws_iam_access_key.app, in the workspace ${terraform.workspace}"
}

moved {
  from = aws_iam_access_key.app
  to   = mayfly_iam_access_key.app
}

ephemeral "mayfly_secretsmanager_secret_version" "app_key" {
  secret_id = mayfly_iam_access_key.app.secret_id
  wait_for  = mayfly_iam_access_key.app.version_id
}

resource "mayfly_kubernetes_secret" "app" {
  metadata {
    name = "app"
  }
  data_wo = { key = ephemeral.mayfly_secretsmanager_secret_version.app_key.values.AWS_SECRET_ACCESS_KEY }
}

moved {
  from = kubernetes_secret_v1.app
  to   = mayfly_kubernetes_secret.app
}

output "secret" {
  value     = ephemeral.mayfly_secretsmanager_secret_version.app_key.values.AWS_SECRET_ACCESS_KEY
  sensitive = true
  ephemeral = true
}
