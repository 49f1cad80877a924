variable "user_pool_id" {
  type = string
}

# A JSON object with the members google_client_secret and apple_private_key.
ephemeral "mayfly_secretsmanager_secret_version" "sign_in" {
  secret_id = "prod/shop/sign-in"
}

# With no pin, it follows the secret.
resource "mayfly_cognito_identity_provider" "google" {
  user_pool_id  = var.user_pool_id
  provider_name = "Google"
  provider_type = "Google"

  provider_details = {
    client_id        = "1234567890.apps.googleusercontent.com"
    authorize_scopes = "openid email profile"
  }
  provider_details_wo = {
    client_secret = ephemeral.mayfly_secretsmanager_secret_version.sign_in.values.google_client_secret
  }

  attribute_mapping = { email = "email" }
}

locals {
  apple = {
    client_id        = "com.example.shop"
    team_id          = "A1B2C3D4E5"
    key_id           = "F6G7H8J9K0"
    authorize_scopes = "email name"
  }
}

# This pin sends the key whenever another detail changes, as Cognito demands.
# A new key has a new key_id, so that sends it too.
resource "mayfly_cognito_identity_provider" "apple" {
  user_pool_id  = var.user_pool_id
  provider_name = "SignInWithApple"
  provider_type = "SignInWithApple"

  provider_details = local.apple
  provider_details_wo = {
    private_key = ephemeral.mayfly_secretsmanager_secret_version.sign_in.values.apple_private_key
  }
  provider_details_wo_version = jsonencode(local.apple)

  attribute_mapping = { email = "email" }
}
