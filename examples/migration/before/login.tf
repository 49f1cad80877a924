resource "aws_cognito_user_pool" "shop" {
  name = "shop"
}

resource "aws_cognito_user_pool_client" "backend" {
  name            = "backend"
  user_pool_id    = aws_cognito_user_pool.shop.id
  generate_secret = true
}

resource "aws_ssm_parameter" "client_secret" {
  name  = "/prod/shop/cognito-client-secret"
  type  = "SecureString"
  value = aws_cognito_user_pool_client.backend.client_secret
}

output "client_id" {
  value = aws_cognito_user_pool_client.backend.id
}
