import {
  to = mayfly_cognito_user_pool_client.backend
  identity = {
    user_pool_id = "eu-west-1_AbCdEf123"
    id           = "1example23456789"
  }
}
