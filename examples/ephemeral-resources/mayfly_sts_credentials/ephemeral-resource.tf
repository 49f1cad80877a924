ephemeral "mayfly_sts_credentials" "audit" {
  role_arn = "arn:aws:iam::123456789012:role/audit"
}

# Any provider that takes keys can now act as that role.
provider "mayfly" {
  alias      = "audit"
  access_key = ephemeral.mayfly_sts_credentials.audit.access_key
  secret_key = ephemeral.mayfly_sts_credentials.audit.secret_key
  token      = ephemeral.mayfly_sts_credentials.audit.token
}
