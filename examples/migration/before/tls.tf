# The shop signs its tokens with this key, and others check them with its public half.
resource "tls_private_key" "signing" {
  algorithm = "ED25519"
}

resource "kubernetes_secret_v1" "signing" {
  metadata {
    name      = "signing"
    namespace = var.namespace
  }
  data = { key = tls_private_key.signing.private_key_pem }
}

output "public_key" {
  value = tls_private_key.signing.public_key_pem
}
