ephemeral "mayfly_ssm_parameter" "api_key" {
  name = "/prod/shop/api-key"
}

ephemeral "mayfly_ssm_parameter" "canary" {
  name          = "/prod/shop/api-key:canary"
  allow_missing = true
}
