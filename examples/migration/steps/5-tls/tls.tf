removed {
  from = tls_private_key.shop
  lifecycle { destroy = false }
}

removed {
  from = tls_self_signed_cert.shop
  lifecycle { destroy = false }
}

ephemeral "mayfly_secretsmanager_secret_version" "tls" {
  secret_id = aws_secretsmanager_secret.tls.arn
}

ephemeral "mayfly_decode" "tls" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.tls.secret_string
  format = "json"
}

moved {
  from = kubernetes_secret_v1.tls
  to   = mayfly_kubernetes_secret.tls
}

resource "mayfly_kubernetes_secret" "tls" {
  metadata {
    name      = "tls"
    namespace = var.namespace
  }
  type    = "kubernetes.io/tls"
  data_wo = ephemeral.mayfly_decode.tls.values
}
