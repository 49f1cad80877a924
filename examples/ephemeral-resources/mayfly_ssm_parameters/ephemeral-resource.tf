# /prod/shop/db/read-host becomes the key DB_READ_HOST.
ephemeral "mayfly_ssm_parameters" "shop" {
  path      = "/prod/shop"
  recursive = true
  env_keys  = true
}
