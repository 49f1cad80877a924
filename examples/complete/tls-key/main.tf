ephemeral "tls_private_key" "signing" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

# The two halves belong together, so one resource writes both.
resource "mayfly_secretsmanager_secret_data" "signing" {
  secret_id = "prod/shop/signing-key"
  data_wo = {
    private_key = ephemeral.tls_private_key.signing.private_key_pem
    public_key  = ephemeral.tls_private_key.signing.public_key_pem
  }
  data_wo_revision = 1
  keep_existing    = true
  plain_keys       = ["public_key"]
}

output "public_key" {
  value = mayfly_secretsmanager_secret_data.signing.plain.public_key
}
