terraform {
  required_version = ">= 1.11"

  required_providers {
    mayfly     = { source = "terraform.local/mayfly/mayfly" }
    helm       = { source = "hashicorp/helm" }
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "namespace" {
  type    = string
  default = "default"
}
