terraform {
  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

resource "mayfly_ssm_parameter" "api_key" {
  name     = "/prod/shop/api-key"
  value_wo = "made-up-for-the-test"
}
