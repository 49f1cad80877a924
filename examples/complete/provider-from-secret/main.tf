# The secret holds {"host": "...", "token": "...", "ca": "..."}.
ephemeral "mayfly_secretsmanager_secret_version" "cluster" {
  secret_id = "prod/cluster"
}

ephemeral "mayfly_decode" "cluster" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.cluster.secret_string
  format = "json"
}

provider "kubernetes" {
  host                   = ephemeral.mayfly_decode.cluster.values.host
  token                  = ephemeral.mayfly_decode.cluster.values.token
  cluster_ca_certificate = ephemeral.mayfly_decode.cluster.values.ca
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = var.namespace
  }
  data = { theme = "dark" }
}
