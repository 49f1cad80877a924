run "seed" {
  module {
    source = "./tests/seed"
  }
}

run "apply" {
  assert {
    condition     = mayfly_kubernetes_secret.shop.revision != ""
    error_message = "The Secret was not written."
  }
}

run "inspect" {
  module {
    source = "./tests/inspect"
  }
  variables {
    secret = run.apply.secret
  }
}
