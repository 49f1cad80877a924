# A generated password, stored as JSON and as a connection string.
resource "random_password" "db" {
  length  = 32
  special = false
}

locals {
  db_password = random_password.db.result
  db_host     = "db.shop.internal"
  db_url      = "postgres://shop:${local.db_password}@${local.db_host}:5432/shop"
}

resource "aws_secretsmanager_secret" "db" {
  name = "prod/shop/db"
}

resource "aws_secretsmanager_secret_version" "db" {
  secret_id = aws_secretsmanager_secret.db.id
  secret_string = jsonencode({
    engine   = "postgres"
    host     = local.db_host
    port     = 5432
    username = "shop"
    password = local.db_password
  })
}

resource "aws_ssm_parameter" "db_url" {
  name  = "/prod/shop/db-url"
  type  = "SecureString"
  value = local.db_url
}

# An output names the secret, and no longer holds it.
output "db_url_parameter" {
  value = aws_ssm_parameter.db_url.name
}

output "db_host" {
  value = local.db_host
}
