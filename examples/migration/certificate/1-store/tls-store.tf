resource "aws_secretsmanager_secret" "tls" {
  name = "prod/shop/tls"
}

resource "mayfly_secretsmanager_secret_data" "tls" {
  secret_id = aws_secretsmanager_secret.tls.arn
  data_wo = {
    "tls.crt" = tls_self_signed_cert.shop.cert_pem
    "tls.key" = tls_private_key.shop.private_key_pem
  }
}
