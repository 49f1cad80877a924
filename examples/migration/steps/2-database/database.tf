# These two leave the state. Nothing is deleted.
removed {
  from = random_password.db
  lifecycle { destroy = false }
}

removed {
  from = aws_secretsmanager_secret_version.db
  lifecycle { destroy = false }
}

resource "aws_secretsmanager_secret" "db" {
  name = "prod/shop/db"
}

ephemeral "mayfly_secretsmanager_random_password" "db" {
  password_length     = 32
  exclude_punctuation = true
}

# keep_existing keeps today's password. The generator is used when the pin changes.
resource "mayfly_secretsmanager_secret_data" "password" {
  secret_id        = aws_secretsmanager_secret.db.arn
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
  data_wo_revision = 1
  keep_existing    = true
}

resource "mayfly_secretsmanager_secret_data" "connection" {
  secret_id = aws_secretsmanager_secret.db.arn
  data_wo   = { engine = "postgres", host = local.db_host, port = 5432, username = "shop" }
}

# Every other use reads the stored password back.
ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = aws_secretsmanager_secret.db.arn
  wait_for  = mayfly_secretsmanager_secret_data.password.version_id
}

ephemeral "mayfly_decode" "db" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.db.secret_string
  format = "json"
}

locals {
  db_password = ephemeral.mayfly_decode.db.values.password
  db_host     = "db.shop.internal"
}

moved {
  from = aws_ssm_parameter.db_url
  to   = mayfly_ssm_parameter.db_url
}

resource "mayfly_ssm_parameter" "db_url" {
  name     = "/prod/shop/db-url"
  value_wo = "postgres://shop:${local.db_password}@${local.db_host}:5432/shop"
}

# An output names the secret, and no longer holds it.
output "db_url_parameter" {
  value = mayfly_ssm_parameter.db_url.name
}

output "db_host" {
  value = local.db_host
}
