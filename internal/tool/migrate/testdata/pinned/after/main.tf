variable "token" {}

ephemeral "random_password" "db" {
  length = 32
}

resource "aws_secretsmanager_secret" "db_password" {
  name_prefix = "shop-db-password-"
  description = "The value of random_password.db, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "db_password" {
  secret_id = aws_secretsmanager_secret.db_password.arn
  data_wo = {
    password = ephemeral.random_password.db.result
  }

  # The stored value is kept until this pin changes.
  data_wo_revision = 1
  keep_existing    = true
}

moved {
  from = random_password.db
  to   = mayfly_secretsmanager_secret_data.db_password
}

ephemeral "mayfly_secretsmanager_secret_version" "db_password" {
  secret_id = mayfly_secretsmanager_secret_data.db_password.secret_id
  wait_for  = mayfly_secretsmanager_secret_data.db_password.version_id
}

resource "aws_secretsmanager_secret" "rotating" {
  for_each = toset(["db", "token"])
  name     = each.key
}

resource "aws_secretsmanager_secret_rotation" "all" {
  for_each  = aws_secretsmanager_secret.rotating
  secret_id = aws_secretsmanager_secret.rotating[each.key].id

  rotation_rules {
    automatically_after_days = 30
  }
}

resource "mayfly_secretsmanager_secret_version" "db" {
  secret_id                = aws_secretsmanager_secret.rotating["db"].id
  secret_string_wo         = jsonencode({ username = "shop", password = ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password })
  secret_string_wo_version = mayfly_secretsmanager_secret_data.db_password.changed_at
}

moved {
  from = aws_secretsmanager_secret_version.db
  to   = mayfly_secretsmanager_secret_version.db
}

resource "mayfly_secretsmanager_secret_version" "token" {
  secret_id                = aws_secretsmanager_secret.rotating["token"].id
  secret_string_wo         = var.token
  secret_string_wo_version = mayfly_secretsmanager_secret_data.token_value.changed_at
}

resource "aws_secretsmanager_secret" "token_value" {
  name_prefix = "shop-token-value-"
  description = "Tells when the value of aws_secretsmanager_secret_version.token changes, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "token_value" {
  secret_id = aws_secretsmanager_secret.token_value.arn
  data_wo   = { value = var.token }
}

moved {
  from = aws_secretsmanager_secret_version.token
  to   = mayfly_secretsmanager_secret_version.token
}
