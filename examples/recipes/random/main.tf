# In place of random_id, with byte_length = 32.
ephemeral "random_bytes" "cookie" {
  length = 32
}

resource "mayfly_secretsmanager_secret_data" "cookie" {
  secret_id        = "prod/shop/keys"
  data_wo          = { cookie = ephemeral.random_bytes.cookie.hex }
  data_wo_revision = 1
  keep_existing    = true
}

# In place of random_string, with the same arguments.
ephemeral "random_password" "webhook" {
  length  = 24
  special = false
}

resource "mayfly_secretsmanager_secret_data" "webhook" {
  secret_id        = "prod/shop/keys"
  data_wo          = { webhook = ephemeral.random_password.webhook.result }
  data_wo_revision = 1
  keep_existing    = true
}
