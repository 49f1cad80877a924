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

# Each rotation makes a Secret with a new name, moves the Deployment to it, and
# only then deletes the old one.
resource "mayfly_kubernetes_secret" "credentials" {
  metadata {
    generate_name = "credentials-"
    namespace     = var.namespace
  }
  immutable = true
  data_wo   = ephemeral.mayfly_decode.credentials.values

  lifecycle {
    create_before_destroy = true
  }
}

resource "mayfly_kubernetes_secret" "tls" {
  metadata {
    generate_name = "tls-"
    namespace     = var.namespace
  }
  type      = "kubernetes.io/tls"
  immutable = true
  data_wo   = ephemeral.mayfly_secretsmanager_secrets.tls.values

  lifecycle {
    create_before_destroy = true
  }
}
