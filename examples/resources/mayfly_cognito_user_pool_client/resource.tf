resource "mayfly_cognito_user_pool_client" "backend" {
  user_pool_id    = "eu-west-1_AbCdEf123"
  name            = "backend"
  generate_secret = true

  allowed_oauth_flows_user_pool_client = true
  allowed_oauth_flows                  = ["client_credentials"]
  allowed_oauth_scopes                 = ["orders/read"]

  access_token_validity = 15
  token_validity_units {
    access_token = "minutes"
  }
}

# The secret is in no attribute. Read it where it is needed.
ephemeral "mayfly_cognito_user_pool_client" "backend" {
  user_pool_id = mayfly_cognito_user_pool_client.backend.user_pool_id
  client_id    = mayfly_cognito_user_pool_client.backend.id
}
