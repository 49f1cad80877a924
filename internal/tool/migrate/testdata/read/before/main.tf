data "aws_ssm_parameter" "image" {
  name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
}

data "aws_ssm_parameter" "by_name" {
  for_each        = toset(["a", "b"])
  name            = "/shop/${each.key}"
  with_decryption = false
}

data "aws_secretsmanager_secret_version" "db" {
  secret_id = "shop/db"
}

data "kubernetes_secret_v1" "optional" {
  metadata {
    name = "optional" # It may not exist.
  }
}

locals {
  db = jsondecode(data.aws_secretsmanager_secret_version.db.secret_string)
}

resource "aws_iam_policy" "read" {
  policy = jsonencode({
    Statement = [{ Resource = concat(values(data.aws_ssm_parameter.by_name)[*].arn, [data.aws_secretsmanager_secret_version.db.arn]) }]
  })
}

resource "kubernetes_config_map_v1" "shop" {
  metadata {
    name = "shop"
  }
  data = {
    address = "${local.db.host}:${local.db["port"]}"
    name    = jsondecode(data.aws_secretsmanager_secret_version.db.secret_string)["dbname"]
  }
}

resource "kubernetes_secret_v1" "shop" {
  metadata {
    name = "shop"
  }
  data = {
    url      = "postgres://${local.db.username}:${local.db.password}@${local.db.host}"
    optional = try(data.kubernetes_secret_v1.optional.data["p"], "fallback")
  }
}
