terraform {
  required_providers {
    mayfly = {
      source                = "terraform.local/mayfly/mayfly"
      configuration_aliases = [mayfly.aws_only]
    }
  }
}
