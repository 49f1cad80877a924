ephemeral "mayfly_cognito_user_pool_client" "backend" {
  user_pool_id = "eu-west-1_AbCdEf123"
  client_id    = "1example23456789"
}

ephemeral "mayfly_cognito_client_token" "backend" {
  token_url     = "https://login.shop.example/oauth2/token"
  client_id     = ephemeral.mayfly_cognito_user_pool_client.backend.client_id
  client_secret = ephemeral.mayfly_cognito_user_pool_client.backend.client_secret
  scopes        = ["orders/read"]
}
