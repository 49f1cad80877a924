terraform {
  required_providers {
    postgresql = { source = "cyrilgdn/postgresql" }
  }
}

variable "managed" {
  default = false
}

variable "warehouse_password" {
  sensitive = true
}

resource "random_password" "db" {
  length = 32
}

data "aws_secretsmanager_secret_version" "theirs" {
  secret_id = "platform/db"
}

resource "aws_db_instance" "main" {
  instance_class = "db.t4g.micro"
  password       = random_password.db.result
}

resource "aws_rds_cluster" "main" {
  engine          = "aurora-postgresql"
  master_password = var.managed ? null : random_password.db.result
}

resource "aws_rds_cluster" "theirs" {
  engine          = "aurora-postgresql"
  master_password = jsondecode(data.aws_secretsmanager_secret_version.theirs.secret_string).password
}

resource "aws_rds_cluster" "warehouse" {
  engine          = "aurora-mysql"
  master_password = var.warehouse_password
}

resource "aws_db_instance" "seeded" {
  instance_class = "db.t4g.micro"
  password       = "changed-by-hand"

  lifecycle {
    ignore_changes = [password]
  }
}

resource "postgresql_role" "shop" {
  name     = "shop"
  password = random_password.db.result
}

resource "aws_ssm_parameter" "password" {
  name  = "/shop/db"
  type  = "SecureString"
  value = aws_db_instance.main.password
}
