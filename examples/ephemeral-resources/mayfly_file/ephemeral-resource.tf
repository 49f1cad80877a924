ephemeral "mayfly_file" "keystore" {
  path = "${path.module}/keystore.p12"
}

resource "mayfly_kubernetes_secret" "keystore" {
  metadata {
    name = "keystore"
  }
  binary_data_wo = { "keystore.p12" = ephemeral.mayfly_file.keystore.content_base64 }
}
