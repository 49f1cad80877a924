variable "name" {}

resource "random_password" "app" {
  length  = 24
  special = false
}

resource "aws_ssm_parameter" "app" {
  name  = "/${var.name}"
  type  = "SecureString"
  value = random_password.app.result
}
