locals {
  url = get_env("OTHER_URL")
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<TEXT
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }

  backend "local" {
    path = "${get_terragrunt_dir()}/terraform.tfstate"
  }
}

provider "aws" {
  region     = "us-east-1"
  access_key = "${get_env("OTHER_KEY")}"
  secret_key = "${get_env("OTHER_SECRET")}"

%{if local.url != ""}
  endpoints {
    secretsmanager = "${local.url}"
    ssm            = "${local.url}"
    sts            = "${local.url}"
  }
%{endif}
}
TEXT
}
