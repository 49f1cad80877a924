ephemeral "mayfly_secretsmanager_secret_version" "google" {
  secret_id = "prod/shop/google-sign-in"
}

resource "mayfly_cognito_identity_provider" "google" {
  user_pool_id  = "eu-west-1_AbCdEf123"
  provider_name = "Google"
  provider_type = "Google"

  provider_details = {
    client_id        = "1234567890.apps.googleusercontent.com"
    authorize_scopes = "openid email profile"
  }
  provider_details_wo = {
    client_secret = ephemeral.mayfly_secretsmanager_secret_version.google.secret_string
  }

  attribute_mapping = { email = "email" }
}
