variable "user_pool_id" {
  type = string
}

variable "rotation" {
  description = "Change it to issue a new secret before the old one is due."
  default     = "1"
}

variable "keep_previous" {
  description = "Set it to false once everything uses the new secret."
  default     = true
}

ephemeral "mayfly_secretsmanager_random_password" "shop" {
  password_length     = 48
  exclude_punctuation = true
}

# 1. Store the new secret where no application reads it. Cognito never shows it.
resource "mayfly_ssm_parameter" "issued" {
  name             = "/terraform/shop/cognito-client-secret"
  value_wo         = ephemeral.mayfly_secretsmanager_random_password.shop.random_password
  value_wo_version = var.rotation
  keep_existing    = true
  rotate_after     = "90d"
}

ephemeral "mayfly_ssm_parameter" "issued" {
  name     = mayfly_ssm_parameter.issued.name
  wait_for = mayfly_ssm_parameter.issued.number
}

# 2. Have Cognito accept it, beside the secret in use.
resource "mayfly_cognito_user_pool_client" "shop" {
  user_pool_id             = var.user_pool_id
  name                     = "shop"
  client_secret_wo         = ephemeral.mayfly_ssm_parameter.issued.value
  client_secret_wo_version = mayfly_ssm_parameter.issued.number
  keep_previous            = var.keep_previous
}

# 3. Only then hand it to the application.
resource "mayfly_ssm_parameter" "client_secret" {
  name     = "/prod/shop/cognito-client-secret"
  value_wo = ephemeral.mayfly_ssm_parameter.issued.value

  depends_on = [mayfly_cognito_user_pool_client.shop]
}
