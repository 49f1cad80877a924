terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    kubernetes = { source = "hashicorp/kubernetes" }
    postgresql = { source = "hashicorp/postgresql" }
  }
}

variable "namespace" {}
variable "port" {}
variable "prod_generation" { default = 1 }

provider "aws" {
  region            = "us-east-1"
  s3_use_path_style = true
}

provider "aws" {
  alias  = "west"
  region = "us-west-2"
}

provider "postgresql" {
  host     = "127.0.0.1"
  port     = var.port
  sslmode  = "disable"
  username = "postgres"
}

data "aws_secretsmanager_secret_version" "vendor" {
  secret_id = "shared/vendor"
}

locals {
  vendor = jsondecode(data.aws_secretsmanager_secret_version.vendor.secret_string)
}

module "environment" {
  source   = "./environment"
  for_each = { staging = 1, prod = var.prod_generation }

  name       = each.key
  generation = each.value
  namespace  = var.namespace
  token      = local.vendor.token
  reporter   = local.vendor["reporter"]
}

module "standby" {
  source    = "./standby"
  providers = { aws = aws.west }
}

resource "postgresql_role" "auditor" {
  name     = "auditor"
  login    = true
  password = module.environment["prod"].password
}

resource "kubernetes_secret_v1" "all" {
  metadata {
    name      = "all"
    namespace = var.namespace
  }
  data = { for name, environment in module.environment : name => environment.password }
}

resource "aws_ssm_parameter" "by_hand" {
  name  = "/by-hand"
  type  = "SecureString"
  value = "to be filled in"

  lifecycle {
    ignore_changes = [value]
  }
}

moved {
  from = aws_ssm_parameter.manual
  to   = aws_ssm_parameter.by_hand
}

resource "aws_secretsmanager_secret" "seeded" {
  name = "seeded"
}

resource "aws_secretsmanager_secret_version" "seeded" {
  secret_id     = aws_secretsmanager_secret.seeded.id
  secret_string = "the first value"
}

resource "kubernetes_secret_v1" "filled" {
  metadata {
    name      = "filled"
    namespace = var.namespace
  }
  data = { first = "to be filled in" }

  lifecycle {
    ignore_changes = all
  }
}

output "secrets" {
  value = { for name, environment in module.environment : name => environment.secret_name }
}
