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

data "aws_ssm_parameter" "google" {
  name = "/prod/shop/google-secret"
}

resource "aws_cognito_identity_provider" "google" {
  user_pool_id      = aws_cognito_user_pool.shop.id
  provider_name     = "Google"
  provider_type     = "Google"
  attribute_mapping = { email = "email", username = "sub" }

  provider_details = {
    client_id        = "shop.apps.example"
    client_secret    = data.aws_ssm_parameter.google.value
    authorize_scopes = "email"
  }
}

output "client_id" {
  value = aws_cognito_user_pool_client.backend.id
}
