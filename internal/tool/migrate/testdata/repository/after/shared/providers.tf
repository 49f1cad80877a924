terraform {
  required_providers {
    aws    = { source = "hashicorp/aws" }
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

provider "aws" {
  region = "eu-west-1"
}

provider "mayfly" {
  region = "eu-west-1"
}
