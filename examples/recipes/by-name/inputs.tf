variable "role_arn" {
  description = "A role that may read the secret."
  type        = string
}

data "aws_secretsmanager_secret" "db" {
  name = "prod/shop/db"
}
