ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = "prod/shop/db"
}

# {"read-host": "db", "port": 5432} gives READ_HOST = "db" and PORT = "5432".
ephemeral "mayfly_decode" "db" {
  text     = ephemeral.mayfly_secretsmanager_secret_version.db.secret_string
  format   = "json"
  env_keys = true
}

ephemeral "mayfly_file" "settings" {
  path = "${path.module}/settings.yaml"
}

# Values stay as they were typed: "pin: 012345" gives pin = "012345".
ephemeral "mayfly_decode" "settings" {
  text   = ephemeral.mayfly_file.settings.content
  format = "yaml"
}
