terraform {
  required_providers {
    postgresql = { source = "hashicorp/postgresql" }
  }
}

variable "name" {}
variable "generation" {}
variable "namespace" {}
variable "reporter" { sensitive = true }

variable "token" {
  type      = string
  sensitive = true
}

resource "random_password" "db" {
  length  = 24
  special = false
  keepers = { generation = var.generation }
}

resource "postgresql_role" "app" {
  name     = var.name
  login    = true
  password = random_password.db.result
}

resource "postgresql_role" "reports" {
  name     = "${var.name}_reports"
  login    = true
  password = var.reporter
}

resource "aws_secretsmanager_secret" "db" {
  name = "${var.name}/db"
}

resource "aws_secretsmanager_secret_version" "db" {
  secret_id     = aws_secretsmanager_secret.db.id
  secret_string = jsonencode({ username = var.name, password = random_password.db.result })
}

resource "aws_iam_user" "mail" {
  name = "${var.name}-mail"
}

resource "aws_iam_access_key" "mail" {
  user = aws_iam_user.mail.name
}

resource "kubernetes_secret" "app" {
  metadata {
    name      = var.name
    namespace = var.namespace
    labels    = { environment = var.name }
  }
  data = {
    password  = random_password.db.result
    token     = var.token
    smtp_user = aws_iam_access_key.mail.id
    smtp      = aws_iam_access_key.mail.ses_smtp_password_v4
    config    = <<-EOT
      [database]
      password = ${random_password.db.result}
    EOT
  }
}

# This would be replaced if a step's plan did not know the values.
resource "terraform_data" "watcher" {
  triggers_replace = [aws_secretsmanager_secret_version.db.version_id, aws_iam_access_key.mail.id]
}

output "password" {
  value     = random_password.db.result
  sensitive = true
}

output "secret_name" {
  value = kubernetes_secret.app.metadata[0].name
}
