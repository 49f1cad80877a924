ephemeral "mayfly_file" "ciphertext" {
  path = "${path.module}/db-password.encrypted"
}

ephemeral "mayfly_kms_secrets" "shop" {
  secret {
    name    = "db_password"
    payload = ephemeral.mayfly_file.ciphertext.content_base64
    context = { app = "shop" }
  }
}
