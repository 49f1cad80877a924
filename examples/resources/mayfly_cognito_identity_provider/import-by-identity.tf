import {
  to = mayfly_cognito_identity_provider.google
  identity = {
    user_pool_id  = "eu-west-1_AbCdEf123"
    provider_name = "Google"
  }
}
