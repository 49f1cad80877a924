ephemeral "random_password" "admin" {
  length = 32
}

resource "mayfly_secretsmanager_secret_data" "admin" {
  secret_id = "prod/shop/admin"
  data_wo = {
    password = ephemeral.random_password.admin.result
    bcrypt   = ephemeral.random_password.admin.bcrypt_hash
  }
  data_wo_revision = 1
  keep_existing    = true
}

ephemeral "mayfly_secretsmanager_secret_version" "admin" {
  secret_id = mayfly_secretsmanager_secret_data.admin.arn
  wait_for  = mayfly_secretsmanager_secret_data.admin.number
}

resource "mayfly_kubernetes_secret" "basic_auth" {
  metadata {
    name      = "basic-auth"
    namespace = var.namespace
  }
  data_wo = { auth = "admin:${ephemeral.mayfly_secretsmanager_secret_version.admin.values.bcrypt}" }
}
