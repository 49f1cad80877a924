# To make the ciphertext, put the password in db-password.txt with no line break
# after it, and encrypt it with a KMS key of yours:
#
#   aws kms encrypt --key-id alias/shop --encryption-context app=shop \
#     --plaintext fileb://db-password.txt --query CiphertextBlob --output text |
#     base64 --decode > db-password.encrypted
#
# Then delete db-password.txt. The encrypted file can be committed.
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
