resource "aws_secretsmanager_secret" "db" {
  name = "prod/shop/db"
}

ephemeral "mayfly_secretsmanager_random_password" "db" {
  exclude_punctuation = true
}

resource "mayfly_secretsmanager_secret_data" "password" {
  secret_id        = aws_secretsmanager_secret.db.arn
  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
  data_wo_revision = 1
  keep_existing    = true
  rotate_after     = "90d"
}

ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = aws_secretsmanager_secret.db.arn
  wait_for  = mayfly_secretsmanager_secret_data.password.number
}

resource "aws_rds_cluster" "main" {
  cluster_identifier         = "shop"
  engine                     = "aurora-postgresql"
  master_username            = "shop"
  master_password_wo         = ephemeral.mayfly_secretsmanager_secret_version.db.values.password
  master_password_wo_version = mayfly_secretsmanager_secret_data.password.number
  apply_immediately          = true
}

resource "mayfly_receipt" "password" {
  of         = mayfly_secretsmanager_secret_data.password.receipt
  depends_on = [aws_rds_cluster.main]
}

# These keys are tracked. They can change without moving the password's number.
resource "mayfly_secretsmanager_secret_data" "connection" {
  secret_id = aws_secretsmanager_secret.db.arn
  data_wo = {
    host     = aws_rds_cluster.main.endpoint
    username = aws_rds_cluster.main.master_username
  }
}
