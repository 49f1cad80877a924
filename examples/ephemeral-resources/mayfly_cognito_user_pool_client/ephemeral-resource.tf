ephemeral "mayfly_cognito_user_pool_client" "backend" {
  user_pool_id = "eu-west-1_AbCdEf123"
  client_id    = "1example23456789"
}
