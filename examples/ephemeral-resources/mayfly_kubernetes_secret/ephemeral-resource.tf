ephemeral "mayfly_kubernetes_secret" "db" {
  name      = "db-superuser"
  namespace = "shop"
}

resource "mayfly_ssm_parameter" "db_password" {
  name     = "/prod/db/superuser-password"
  value_wo = ephemeral.mayfly_kubernetes_secret.db.data.password
}
