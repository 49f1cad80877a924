terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

resource "random_bytes" "key" {
  count  = 2
  length = 32
}

resource "aws_ssm_parameter" "key" {
  count = 2
  name  = "/standby/${count.index}"
  type  = "SecureString"
  value = random_bytes.key[count.index].base64
}
