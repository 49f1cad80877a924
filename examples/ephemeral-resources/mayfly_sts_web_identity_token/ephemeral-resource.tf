ephemeral "mayfly_sts_web_identity_token" "vault" {
  audience          = ["https://vault.shop.example"]
  signing_algorithm = "ES384"
}
