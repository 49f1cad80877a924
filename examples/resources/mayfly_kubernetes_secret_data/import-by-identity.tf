import {
  to       = mayfly_kubernetes_secret_data.session
  identity = { namespace = "shop", name = "shop" }
}
