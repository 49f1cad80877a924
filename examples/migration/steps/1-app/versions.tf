terraform {
  required_version = ">= 1.11"

  required_providers {
    aws        = { source = "hashicorp/aws" }
    helm       = { source = "hashicorp/helm" }
    kubernetes = { source = "hashicorp/kubernetes" }
    mayfly     = { source = "terraform.local/mayfly/mayfly" }
    random     = { source = "hashicorp/random" }
    tls        = { source = "hashicorp/tls" }
  }
}

variable "namespace" {
  type    = string
  default = "default"
}
