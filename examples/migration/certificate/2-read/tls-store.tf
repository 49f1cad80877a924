# The resource that filled it has gone. Destroying that left the keys in place.
resource "aws_secretsmanager_secret" "tls" {
  name = "prod/shop/tls"
}
