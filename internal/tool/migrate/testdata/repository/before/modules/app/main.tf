variable "name" {}

resource "random_password" "app" {
  length = 20
}

resource "aws_ssm_parameter" "app" {
  name  = "/${var.name}/password"
  type  = "SecureString"
  value = random_password.app.result
}
