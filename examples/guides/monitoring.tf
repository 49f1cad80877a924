# The secret holds {"api_key": "...", "app_key": "..."}.
ephemeral "mayfly_secretsmanager_secret_version" "datadog" {
  secret_id = "prod/datadog"
}

ephemeral "mayfly_decode" "datadog" {
  text   = ephemeral.mayfly_secretsmanager_secret_version.datadog.secret_string
  format = "json"
}

provider "datadog" {
  api_key = ephemeral.mayfly_decode.datadog.values.api_key
  app_key = ephemeral.mayfly_decode.datadog.values.app_key
}
