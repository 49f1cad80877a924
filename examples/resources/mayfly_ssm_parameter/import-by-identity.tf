import {
  to       = mayfly_ssm_parameter.api_key
  identity = { name = "/prod/shop/api-key" }
}
