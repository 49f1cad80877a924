ephemeral "mayfly_file" "credentials" {
  path = "${path.module}/credentials.env"
}

ephemeral "mayfly_decode" "credentials" {
  text   = ephemeral.mayfly_file.credentials.content
  format = "dotenv"
}

ephemeral "mayfly_secretsmanager_secrets" "tls" {
  name_prefix = "prod/shop/tls/" # holds tls.crt and tls.key
}

resource "mayfly_kubernetes_secret" "credentials" {
  metadata {
    name      = "credentials"
    namespace = var.namespace
  }
  data_wo = ephemeral.mayfly_decode.credentials.values
}

resource "mayfly_kubernetes_secret" "tls" {
  metadata {
    name      = "tls"
    namespace = var.namespace
  }
  type    = "kubernetes.io/tls"
  data_wo = ephemeral.mayfly_secretsmanager_secrets.tls.values
}
