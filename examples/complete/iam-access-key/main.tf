variable "rotation" {
  description = "Change this to issue a new key."
  default     = "1"
}

variable "keep_previous" {
  description = "Set this to false once every pod has the new key."
  default     = true
}

# The user and the secret already exist. The secret needs no value.
resource "mayfly_iam_access_key" "shop" {
  user          = "shop"
  secret_id     = "prod/shop/aws"
  rotation      = var.rotation
  keep_previous = var.keep_previous
}

ephemeral "mayfly_secretsmanager_secret_version" "aws" {
  secret_id = mayfly_iam_access_key.shop.secret_id
  wait_for  = mayfly_iam_access_key.shop.version_id
}

ephemeral "mayfly_decode" "aws" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.aws.secret_string
  format = "json"
}

resource "mayfly_kubernetes_secret" "aws" {
  metadata {
    name      = "aws"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_decode.aws.values
}
