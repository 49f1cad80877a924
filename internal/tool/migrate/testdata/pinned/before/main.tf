variable "token" {}

resource "random_password" "db" {
  length = 32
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

resource "aws_secretsmanager_secret_version" "db" {
  secret_id     = aws_secretsmanager_secret.rotating["db"].id
  secret_string = jsonencode({ username = "shop", password = random_password.db.result })
}

resource "aws_secretsmanager_secret_version" "token" {
  secret_id      = aws_secretsmanager_secret.rotating["token"].id
  secret_string  = var.token
  version_stages = ["AWSCURRENT"]
}
