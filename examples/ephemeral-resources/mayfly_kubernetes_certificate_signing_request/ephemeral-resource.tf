# Make a key and a request once. CN is the user, and O is a group:
#
#   openssl req -new -newkey rsa:2048 -nodes -subj /CN=deployer/O=shop \
#     -keyout deployer.key -out deployer.csr
#
# The request is not secret. Keep the key in Secrets Manager.
ephemeral "mayfly_secretsmanager_secret_version" "key" {
  secret_id = "prod/shop/deployer-key"
}

ephemeral "mayfly_file" "request" {
  path = "${path.module}/deployer.csr"
}

ephemeral "mayfly_kubernetes_certificate_signing_request" "deployer" {
  metadata {
    name = "deployer"
  }
  spec {
    request            = ephemeral.mayfly_file.request.content
    signer_name        = "kubernetes.io/kube-apiserver-client"
    usages             = ["client auth"]
    expiration_seconds = 3600
  }
}

provider "kubernetes" {
  host               = "https://cluster.shop.example"
  client_certificate = ephemeral.mayfly_kubernetes_certificate_signing_request.deployer.certificate
  client_key         = ephemeral.mayfly_secretsmanager_secret_version.key.secret_string
}
