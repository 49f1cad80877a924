# The key and the first client have each been rotated once.
variable "user_pool_id" {}

variable "rotation" {
  default = "2"
}

resource "mayfly_iam_access_key" "it" {
  user      = "shop"
  secret_id = "shared"
  rotation  = var.rotation
}

resource "mayfly_cognito_user_pool_client" "own" {
  user_pool_id             = var.user_pool_id
  name                     = "own"
  client_secret_wo         = var.value
  client_secret_wo_version = var.rotation
}

resource "mayfly_cognito_user_pool_client" "generated" {
  user_pool_id    = var.user_pool_id
  name            = "generated"
  generate_secret = true
}

resource "mayfly_cognito_identity_provider" "google" {
  user_pool_id        = var.user_pool_id
  provider_name       = "Google"
  provider_type       = "Google"
  provider_details    = { client_id = "shop", authorize_scopes = "email" }
  provider_details_wo = { client_secret = var.value }
  attribute_mapping   = { email = "email" }
}
