terraform {
  required_version = ">= 1.11"

  required_providers {
    mayfly     = { source = "terraform.local/mayfly/mayfly" }
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "namespace" {
  type    = string
  default = "default"
}
