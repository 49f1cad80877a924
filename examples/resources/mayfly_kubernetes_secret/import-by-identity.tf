import {
  to       = mayfly_kubernetes_secret.shop
  identity = { namespace = "shop", name = "api" }
}
