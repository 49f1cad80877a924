# By the pool's ID and the client's, optionally followed by @region. No secret is read into state.
terraform import mayfly_cognito_user_pool_client.backend eu-west-1_AbCdEf123/1example23456789
