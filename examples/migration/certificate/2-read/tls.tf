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

resource "mayfly_kubernetes_secret" "tls" {
  metadata {
    name      = "tls"
    namespace = var.namespace
  }
  type    = "kubernetes.io/tls"
  data_wo = ephemeral.mayfly_secretsmanager_secret_version.tls.values
}
