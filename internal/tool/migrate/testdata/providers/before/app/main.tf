terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "pgp_key" {
  type    = string
  default = null
}

resource "aws_iam_access_key" "app" {
  user    = "app"
  pgp_key = var.pgp_key
}

resource "kubernetes_secret_v1" "app" {
  metadata {
    name = "app"
  }
  data = { key = aws_iam_access_key.app.secret }
}

output "secret" {
  value     = aws_iam_access_key.app.secret
  sensitive = true
}

output "encrypted_secret" {
  value = aws_iam_access_key.app.encrypted_secret
}
