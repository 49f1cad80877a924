# The user and the secret already exist. The secret needs no value.
resource "mayfly_iam_access_key" "shop" {
  user         = "shop"
  secret_id    = "prod/shop/aws"
  rotate_after = "90d"
  overlap      = "7d"
}

ephemeral "mayfly_secretsmanager_secret_version" "aws" {
  secret_id = mayfly_iam_access_key.shop.secret_id
  wait_for  = mayfly_iam_access_key.shop.number
}

resource "mayfly_kubernetes_secret" "aws" {
  metadata {
    name      = "aws"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_secretsmanager_secret_version.aws.values
}
