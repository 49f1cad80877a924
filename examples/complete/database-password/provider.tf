variable "host" {
  type = string
}

variable "port" {
  type    = number
  default = 5432
}

variable "sslmode" {
  type    = string
  default = "require"
}

variable "password_revision" {
  description = "Change this to rotate the password now."
  type        = string
  default     = "1"
}

ephemeral "mayfly_ssm_parameter" "admin" {
  name = "/prod/db/admin-password"
}

provider "postgresql" {
  host     = var.host
  port     = var.port
  sslmode  = var.sslmode
  username = "postgres"
  password = ephemeral.mayfly_ssm_parameter.admin.value
}
