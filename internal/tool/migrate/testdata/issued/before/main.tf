variable "apple_key" {}

resource "aws_iam_access_key" "mail" {
  user = "mail"
}

resource "aws_cognito_user_pool_client" "web" {
  name            = "web"
  user_pool_id    = "eu-west-1_abc"
  generate_secret = true
}

resource "aws_cognito_user_pool_client" "public" {
  name         = "public"
  user_pool_id = "eu-west-1_abc"
}

resource "aws_cognito_identity_provider" "google" {
  user_pool_id  = "eu-west-1_abc"
  provider_name = "Google"
  provider_type = "Google"

  provider_details = {
    client_id     = "shop"
    client_secret = aws_cognito_user_pool_client.web.client_secret # Not really.
  }
}

resource "aws_cognito_identity_provider" "apple" {
  user_pool_id     = "eu-west-1_abc"
  provider_name    = "SignInWithApple"
  provider_type    = "SignInWithApple"
  provider_details = { client_id = "shop", private_key = var.apple_key }
}

resource "aws_ssm_parameter" "smtp" {
  name  = "/mail/${aws_iam_access_key.mail.id}"
  type  = "SecureString"
  value = aws_iam_access_key.mail.ses_smtp_password_v4
}
