# prod/shop/db-password becomes the key DB_PASSWORD.
ephemeral "mayfly_secretsmanager_secrets" "shop" {
  name_prefix = "prod/shop/"
  tags        = { deliver = "kubernetes" }
  env_keys    = true
}

ephemeral "mayfly_secretsmanager_secrets" "listed" {
  secret_ids = ["prod/stripe", "prod/sendgrid"]
}
