provider "aws" {
  region = "ap-south-1"
}

resource "aws_ssm_parameter" "legacy" {
  name  = "/legacy"
  type  = "SecureString"
  value = "legacy"
}
