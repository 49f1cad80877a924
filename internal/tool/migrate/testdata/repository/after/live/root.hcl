locals {
  role = "arn:aws:iam::${get_env("ACCOUNT")}:role/deploy"
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<-EOF
    terraform {
      required_providers {
        aws = { source = "hashicorp/aws" }
      }
    }

    provider "aws" {
      region = "${get_env("REGION")}"
      %{if local.role != ""}
      assume_role {
        role_arn     = "${local.role}"
        session_name = "deploy-$${var.name}"
      }
      %{endif}
    }
  EOF
}

generate "mayfly_provider" {
  path      = "mayfly_provider.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<MAYFLY
provider "mayfly" {
  region = "${get_env("REGION")}"

  %{if local.role != ""}
      assume_role {
        role_arn     = "${local.role}"
        session_name = "deploy-$${var.name}"
      }
      %{endif}
}
MAYFLY
}

generate "mayfly_source" {
  path      = "mayfly_source_override.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<MAYFLY
terraform {
  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}
MAYFLY
}
