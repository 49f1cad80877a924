ephemeral "mayfly_file" "env" {
  path = "${path.module}/shop.env"
}

ephemeral "mayfly_decode" "env" {
  text   = ephemeral.mayfly_file.env.content
  format = "dotenv"
}

ephemeral "mayfly_file" "keystore" {
  path = "${path.module}/keystore.p12"
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data_wo        = ephemeral.mayfly_decode.env.values
  binary_data_wo = { "keystore.p12" = ephemeral.mayfly_file.keystore.content_base64 }
}
