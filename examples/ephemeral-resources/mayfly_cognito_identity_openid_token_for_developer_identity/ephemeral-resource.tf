ephemeral "mayfly_cognito_identity_openid_token_for_developer_identity" "deployer" {
  identity_pool_id = "eu-west-1:11111111-2222-3333-4444-555555555555"
  logins           = { "login.shop" = "deployer" }
  token_duration   = 600
}
