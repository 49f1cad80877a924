ephemeral "mayfly_kubernetes_token_request" "deployer" {
  metadata {
    name      = "deployer"
    namespace = "shop"
  }
  spec {
    audiences          = ["vault"]
    expiration_seconds = 600
  }
}
