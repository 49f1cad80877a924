variable "user_pool_id" {
  type = string
}

resource "mayfly_cognito_user_pool_client" "shop" {
  user_pool_id    = var.user_pool_id
  name            = "shop"
  generate_secret = true
}

ephemeral "mayfly_cognito_user_pool_client" "shop" {
  user_pool_id = var.user_pool_id
  client_id    = mayfly_cognito_user_pool_client.shop.id
}

resource "mayfly_ssm_parameter" "client_secret" {
  name     = "/prod/shop/cognito-client-secret"
  value_wo = ephemeral.mayfly_cognito_user_pool_client.shop.client_secret
}
