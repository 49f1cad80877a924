variable "apple_key" {}

resource "mayfly_iam_access_key" "mail" {
  user          = "mail"
  secret_id     = aws_secretsmanager_secret.mail_key.arn
  keep_existing = true
  keys          = { ses_smtp_password_v4 = "SES_SMTP_PASSWORD" }
}

resource "aws_secretsmanager_secret" "mail_key" {
  name_prefix = "shop-mail-key-"
  description = "The key of aws_iam_access_key.mail, in the workspace ${terraform.workspace}"
}

moved {
  from = aws_iam_access_key.mail
  to   = mayfly_iam_access_key.mail
}

ephemeral "mayfly_secretsmanager_secret_version" "mail_key" {
  secret_id = mayfly_iam_access_key.mail.secret_id
  wait_for  = mayfly_iam_access_key.mail.version_id
}

resource "mayfly_cognito_user_pool_client" "web" {
  name            = "web"
  user_pool_id    = "eu-west-1_abc"
  generate_secret = true
}

moved {
  from = aws_cognito_user_pool_client.web
  to   = mayfly_cognito_user_pool_client.web
}

ephemeral "mayfly_cognito_user_pool_client" "web" {
  user_pool_id = mayfly_cognito_user_pool_client.web.user_pool_id
  client_id    = mayfly_cognito_user_pool_client.web.id
}

resource "aws_cognito_user_pool_client" "public" {
  name         = "public"
  user_pool_id = "eu-west-1_abc"
}

resource "mayfly_cognito_identity_provider" "google" {
  user_pool_id  = "eu-west-1_abc"
  provider_name = "Google"
  provider_type = "Google"

  provider_details = {
    client_id = "shop"
  }
  provider_details_wo = {
    client_secret = ephemeral.mayfly_cognito_user_pool_client.web.client_secret # Not really.
  }
}

moved {
  from = aws_cognito_identity_provider.google
  to   = mayfly_cognito_identity_provider.google
}

resource "mayfly_cognito_identity_provider" "apple" {
  user_pool_id     = "eu-west-1_abc"
  provider_name    = "SignInWithApple"
  provider_type    = "SignInWithApple"
  provider_details = { client_id = "shop", }
  provider_details_wo = {
    private_key = var.apple_key
  }
  provider_details_wo_version = mayfly_secretsmanager_secret_data.apple_value.changed_at
}

resource "aws_secretsmanager_secret" "apple_value" {
  name_prefix = "shop-apple-value-"
  description = "Tells when the value of aws_cognito_identity_provider.apple changes, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "apple_value" {
  secret_id = aws_secretsmanager_secret.apple_value.arn
  data_wo   = { value = var.apple_key }
}

moved {
  from = aws_cognito_identity_provider.apple
  to   = mayfly_cognito_identity_provider.apple
}

resource "mayfly_ssm_parameter" "smtp" {
  name     = "/mail/${mayfly_iam_access_key.mail.id}"
  type     = "SecureString"
  value_wo = ephemeral.mayfly_secretsmanager_secret_version.mail_key.values.SES_SMTP_PASSWORD
}

moved {
  from = aws_ssm_parameter.smtp
  to   = mayfly_ssm_parameter.smtp
}
