resource "tls_private_key" "shop" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "shop" {
  private_key_pem       = tls_private_key.shop.private_key_pem
  dns_names             = ["shop.example"]
  validity_period_hours = 24 * 365
  allowed_uses          = ["digital_signature", "server_auth"]
}

resource "kubernetes_secret_v1" "tls" {
  metadata {
    name      = "tls"
    namespace = var.namespace
  }
  type = "kubernetes.io/tls"
  data = {
    "tls.crt" = tls_self_signed_cert.shop.cert_pem
    "tls.key" = tls_private_key.shop.private_key_pem
  }
}

output "certificate" {
  value = tls_self_signed_cert.shop.cert_pem
}
