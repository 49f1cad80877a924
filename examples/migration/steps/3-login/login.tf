resource "aws_cognito_user_pool" "shop" {
  name = "shop"
}

moved {
  from = aws_cognito_user_pool_client.backend
  to   = mayfly_cognito_user_pool_client.backend
}

resource "mayfly_cognito_user_pool_client" "backend" {
  name            = "backend"
  user_pool_id    = aws_cognito_user_pool.shop.id
  generate_secret = true
}

ephemeral "mayfly_cognito_user_pool_client" "backend" {
  user_pool_id = aws_cognito_user_pool.shop.id
  client_id    = mayfly_cognito_user_pool_client.backend.id
}

moved {
  from = aws_ssm_parameter.client_secret
  to   = mayfly_ssm_parameter.client_secret
}

resource "mayfly_ssm_parameter" "client_secret" {
  name     = "/prod/shop/cognito-client-secret"
  value_wo = ephemeral.mayfly_cognito_user_pool_client.backend.client_secret
}

output "client_id" {
  value = mayfly_cognito_user_pool_client.backend.id
}
