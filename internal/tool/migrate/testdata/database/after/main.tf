terraform {
  required_providers {
    postgresql = { source = "cyrilgdn/postgresql" }
    mayfly     = { source = "terraform.local/mayfly/mayfly" }
  }
}

variable "managed" {
  default = false
}

variable "warehouse_password" {
  sensitive = true
}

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

resource "terraform_data" "db_password_first" {
  # A version of 0 sends no password, so versions count from this first number.
  input = mayfly_secretsmanager_secret_data.db_password.number

  lifecycle {
    ignore_changes = [input]
  }
}

resource "mayfly_receipt" "db_password" {
  of         = mayfly_secretsmanager_secret_data.db_password.receipt
  depends_on = [aws_db_instance.main, postgresql_role.shop]
}

ephemeral "mayfly_secretsmanager_secret_version" "theirs" {
  secret_id = "platform/db"
}

resource "aws_db_instance" "main" {
  instance_class      = "db.t4g.micro"
  password_wo         = ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password
  password_wo_version = mayfly_secretsmanager_secret_data.db_password.number - terraform_data.db_password_first.output
}

locals {
  main_password = sensitive(tostring(ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password))
}

resource "aws_rds_cluster" "main" {
  engine                     = "aurora-postgresql"
  master_password_wo         = var.managed ? null : ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password
  master_password_wo_version = var.managed ? null : mayfly_secretsmanager_secret_data.main_password.number - terraform_data.main_password_first.output
}

resource "aws_secretsmanager_secret" "main_password" {
  name_prefix = "shop-main-password-"
  description = "Tells when the password of aws_rds_cluster.main changes, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "main_password" {
  secret_id = aws_secretsmanager_secret.main_password.arn
  data_wo   = { password = coalesce(var.managed ? null : ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password, "none") }
}

resource "terraform_data" "main_password_first" {
  # A version of 0 sends no password, so versions count from this first number.
  input = mayfly_secretsmanager_secret_data.main_password.number

  lifecycle {
    ignore_changes = [input]
  }
}

resource "mayfly_receipt" "main_password" {
  of         = mayfly_secretsmanager_secret_data.main_password.receipt
  depends_on = [aws_rds_cluster.main]
}

resource "aws_rds_cluster" "theirs" {
  engine                     = "aurora-postgresql"
  master_password_wo         = jsondecode(ephemeral.mayfly_secretsmanager_secret_version.theirs.secret_string).password
  master_password_wo_version = mayfly_secretsmanager_secret_data.theirs_password.number - terraform_data.theirs_password_first.output
}

resource "aws_secretsmanager_secret" "theirs_password" {
  name_prefix = "shop-theirs-password-"
  description = "Tells when the password of aws_rds_cluster.theirs changes, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "theirs_password" {
  secret_id = aws_secretsmanager_secret.theirs_password.arn
  data_wo   = { password = jsondecode(ephemeral.mayfly_secretsmanager_secret_version.theirs.secret_string).password }
}

resource "terraform_data" "theirs_password_first" {
  # A version of 0 sends no password, so versions count from this first number.
  input = mayfly_secretsmanager_secret_data.theirs_password.number

  lifecycle {
    ignore_changes = [input]
  }
}

resource "mayfly_receipt" "theirs_password" {
  of         = mayfly_secretsmanager_secret_data.theirs_password.receipt
  depends_on = [aws_rds_cluster.theirs]
}

resource "aws_rds_cluster" "warehouse" {
  engine                     = "aurora-mysql"
  master_password_wo         = var.warehouse_password
  master_password_wo_version = mayfly_secretsmanager_secret_data.warehouse_password.number - terraform_data.warehouse_password_first.output
}

resource "aws_secretsmanager_secret" "warehouse_password" {
  name_prefix = "shop-warehouse-password-"
  description = "Tells when the password of aws_rds_cluster.warehouse changes, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "warehouse_password" {
  secret_id = aws_secretsmanager_secret.warehouse_password.arn
  data_wo   = { password = var.warehouse_password }
}

resource "terraform_data" "warehouse_password_first" {
  # A version of 0 sends no password, so versions count from this first number.
  input = mayfly_secretsmanager_secret_data.warehouse_password.number

  lifecycle {
    ignore_changes = [input]
  }
}

resource "mayfly_receipt" "warehouse_password" {
  of         = mayfly_secretsmanager_secret_data.warehouse_password.receipt
  depends_on = [aws_rds_cluster.warehouse]
}

resource "aws_db_instance" "seeded" {
  instance_class      = "db.t4g.micro"
  password_wo         = "changed-by-hand"
  password_wo_version = 0
}

resource "postgresql_role" "shop" {
  name                = "shop"
  password_wo         = ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password
  password_wo_version = mayfly_secretsmanager_secret_data.db_password.number == terraform_data.db_password_first.output ? "" : tostring(mayfly_secretsmanager_secret_data.db_password.number)
}

resource "mayfly_ssm_parameter" "password" {
  name     = "/shop/db"
  type     = "SecureString"
  value_wo = local.main_password
}

moved {
  from = aws_ssm_parameter.password
  to   = mayfly_ssm_parameter.password
}
