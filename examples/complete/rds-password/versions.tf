terraform {
  required_version = ">= 1.11"

  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
    aws    = { source = "hashicorp/aws" }
  }
}
