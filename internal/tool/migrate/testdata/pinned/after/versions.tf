terraform {
  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}
