terraform {
  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

variable "namespace" {
  type = string
}

resource "aws_iam_user" "mailer" {
  name = "shop-mailer"
}

resource "aws_secretsmanager_secret" "mailer" {
  name = "prod/shop/mailer"
}

moved {
  from = aws_iam_access_key.mailer
  to   = mayfly_iam_access_key.mailer
}

resource "mayfly_iam_access_key" "mailer" {
  user          = aws_iam_user.mailer.name
  secret_id     = aws_secretsmanager_secret.mailer.arn
  keep_previous = true
}

ephemeral "mayfly_secretsmanager_secret_version" "mailer" {
  secret_id = aws_secretsmanager_secret.mailer.arn
  wait_for  = mayfly_iam_access_key.mailer.version_id
}

ephemeral "mayfly_decode" "mailer" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.mailer.secret_string
  format = "json"
}

moved {
  from = kubernetes_secret_v1.mailer
  to   = mayfly_kubernetes_secret.mailer
}

resource "mayfly_kubernetes_secret" "mailer" {
  metadata {
    name      = "mailer"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_decode.mailer.values
}
