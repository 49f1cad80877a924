ephemeral "mayfly_secretsmanager_secret_version" "api_key" {
  secret_id = "prod/shop/api-key"
}

# From another account and region: the ARN supplies the region.
ephemeral "mayfly_secretsmanager_secret_version" "shared" {
  secret_id = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:shared/licence-AbCdEf"
  role_arn  = "arn:aws:iam::123456789012:role/read-shared"
}

# The members of a JSON secret are in `values`.
ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = "prod/shop/db"
}

locals {
  db_password = ephemeral.mayfly_secretsmanager_secret_version.db.values.password
}
