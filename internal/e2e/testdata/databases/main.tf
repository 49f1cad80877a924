variable "password" { sensitive = true }
variable "managed" { default = false }

resource "random_password" "cluster" {
  length      = 24
  special     = false
  min_numeric = 1
}

resource "aws_rds_cluster" "generated" {
  engine          = "aurora-postgresql"
  master_username = "shop"
  master_password = var.managed ? null : random_password.cluster.result

  # moto gives every cluster an empty block that AWS does not.
  lifecycle {
    ignore_changes = [scaling_configuration]
  }
}

resource "aws_secretsmanager_secret" "cluster" {
  name = "cluster"
}

resource "aws_secretsmanager_secret_version" "cluster" {
  secret_id     = aws_secretsmanager_secret.cluster.id
  secret_string = random_password.cluster.result
}

data "aws_secretsmanager_secret_version" "theirs" {
  secret_id = "theirs"
}

locals {
  theirs = jsondecode(data.aws_secretsmanager_secret_version.theirs.secret_string)
}

resource "aws_db_instance" "theirs" {
  engine            = "postgres"
  instance_class    = "db.t4g.micro"
  allocated_storage = 20
  username          = local.theirs.username
  password          = local.theirs.password
}

resource "aws_rds_cluster" "ignored" {
  engine          = "aurora-postgresql"
  master_username = "shop"
  master_password = var.password

  lifecycle {
    ignore_changes = [master_password, scaling_configuration]
  }
}

resource "aws_rds_cluster" "variable" {
  engine          = "aurora-postgresql"
  master_username = "shop"
  master_password = var.password

  lifecycle {
    ignore_changes = [scaling_configuration]
  }
}
