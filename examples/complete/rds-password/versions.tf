terraform {
  required_version = ">= 1.11"

  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
    aws    = { source = "hashicorp/aws" }
  }
}

variable "resend" {
  description = "Raise this to send the stored password to the database again."
  type        = number
  default     = 0
}
