# A deploy key. Its public half is given to the Git server.
resource "tls_private_key" "deploy" {
  algorithm = "ED25519"
}

resource "kubernetes_secret_v1" "deploy_key" {
  metadata {
    name      = "deploy-key"
    namespace = var.namespace
  }
  type = "kubernetes.io/ssh-auth"
  data = { ssh-privatekey = tls_private_key.deploy.private_key_openssh }
}

output "deploy_key" {
  value = tls_private_key.deploy.public_key_openssh
}
