ephemeral "mayfly_rds_auth_token" "migrations" {
  host     = "shop.abcdefghijkl.eu-west-1.rds.amazonaws.com"
  port     = 5432
  username = "migrations"
}
