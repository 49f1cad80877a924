# By namespace/name. No value is read into state.
terraform import mayfly_kubernetes_secret.shop shop/api
