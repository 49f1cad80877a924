provider "aws" {
  region = "eu-west-1"
}

variable "generation" {
  default = "1"
}

# The database's password.
resource "random_password" "db" {
  length  = 32
  keepers = { generation = var.generation }

  lifecycle {
    prevent_destroy = true
  }
}

resource "random_password" "users" {
  for_each = toset(["reader", "writer"])
  length   = 24
  number   = false
}

resource "random_string" "session" {
  length = 40
}

resource "random_id" "cookie" {
  count       = 2
  byte_length = 16
}

# This one is a part of a name, so it is no secret.
resource "random_id" "suffix" {
  byte_length = 4
}

resource "tls_private_key" "deploy" {
  algorithm = "ED25519"
}

resource "aws_key_pair" "deploy" {
  key_name   = "deploy-${random_id.suffix.hex}"
  public_key = tls_private_key.deploy.public_key_openssh
  depends_on = [random_password.db]
}

resource "aws_ssm_parameter" "all" {
  name = "/shop/all"
  type = "SecureString"
  value = jsonencode({
    db      = random_password.db.result
    hashes  = { for name, user in random_password.users : name => user.bcrypt_hash }
    reader  = random_password.users["reader"].result
    session = random_string.session.id
    cookies = random_id.cookie[*].b64_url
    suffix  = random_id.suffix.hex
    deploy  = tls_private_key.deploy.private_key_openssh
  })
}
