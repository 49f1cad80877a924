ephemeral "mayfly_rds_auth_token" "admin" {
  host     = "shop.abcdefghijkl.eu-west-1.rds.amazonaws.com"
  port     = 5432
  username = "terraform"
}

provider "postgresql" {
  host      = ephemeral.mayfly_rds_auth_token.admin.host
  port      = ephemeral.mayfly_rds_auth_token.admin.port
  username  = ephemeral.mayfly_rds_auth_token.admin.username
  password  = ephemeral.mayfly_rds_auth_token.admin.token
  sslmode   = "require"
  superuser = false
}
