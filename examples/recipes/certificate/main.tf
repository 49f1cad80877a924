ephemeral "tls_private_key" "shop" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "mayfly_secretsmanager_secret_data" "key" {
  secret_id        = "prod/shop/tls"
  data_wo          = { private_key = ephemeral.tls_private_key.shop.private_key_pem }
  data_wo_revision = 1
  keep_existing    = true
}

ephemeral "mayfly_secretsmanager_secret_version" "tls" {
  secret_id = mayfly_secretsmanager_secret_data.key.arn
  wait_for  = mayfly_secretsmanager_secret_data.key.number
}

# It is signed again when the key changes, and 30 days before it expires.
resource "tls_self_signed_cert" "shop" {
  private_key_pem_wo         = ephemeral.mayfly_secretsmanager_secret_version.tls.values.private_key
  private_key_pem_wo_version = mayfly_secretsmanager_secret_data.key.number

  dns_names             = ["shop.example"]
  allowed_uses          = ["digital_signature", "server_auth"]
  validity_period_hours = 90 * 24
  early_renewal_hours   = 30 * 24
}

resource "mayfly_kubernetes_secret" "tls" {
  metadata {
    name      = "tls"
    namespace = var.namespace
  }
  type = "kubernetes.io/tls"
  data_wo = {
    "tls.crt" = tls_self_signed_cert.shop.cert_pem
    "tls.key" = ephemeral.mayfly_secretsmanager_secret_version.tls.values.private_key
  }
}
