# Made in the cluster, by a database operator for example.
ephemeral "mayfly_kubernetes_secret" "db" {
  name      = "db-superuser"
  namespace = var.namespace
}

resource "mayfly_ssm_parameter" "db_password" {
  name     = "/prod/db/superuser-password"
  value_wo = ephemeral.mayfly_kubernetes_secret.db.data.password
}
