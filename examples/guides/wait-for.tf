variable "password" {
  type      = string
  ephemeral = true
}

resource "mayfly_ssm_parameter" "password" {
  name     = "/prod/shop/password"
  value_wo = var.password
}

# Best: read the very version that was written.
ephemeral "mayfly_ssm_parameter" "password" {
  name = "${mayfly_ssm_parameter.password.name}:${mayfly_ssm_parameter.password.version}"
}

# Where no version fits, wait for something that is unknown until the write.
ephemeral "mayfly_ssm_parameters" "shop" {
  path     = "/prod/shop"
  wait_for = mayfly_ssm_parameter.password.version
}
