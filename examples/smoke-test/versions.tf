terraform {
  required_version = ">= 1.11"

  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

variable "with_secret" {
  description = "Also write to the Secrets Manager secret mayfly-smoke-test, which you must create first."
  type        = bool
  default     = false
}

variable "eks_cluster" {
  description = "Also write a Secret in this EKS cluster."
  type        = string
  default     = null
}

variable "namespace" {
  description = "The namespace of that Secret."
  type        = string
  default     = "default"
}

variable "pin" {
  description = "The test changes this to rotate the password."
  type        = number
  default     = 1
}
