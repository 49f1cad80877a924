data "aws_ssm_parameter" "image" {
  name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
}

data "mayfly_revision" "by_name" {
  for_each       = toset(["a", "b"])
  parameter_name = "/shop/${each.key}"
}

ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = "shop/db"
}

data "mayfly_plain_values" "db" {
  secret_id = "shop/db"
  keys      = ["host", "port", "dbname"]
}

data "mayfly_revision" "db" {
  secret_id = "shop/db"
}

ephemeral "mayfly_kubernetes_secret" "optional" {
  name          = "optional" # It may not exist.
  allow_missing = true
}

locals {
  db = jsondecode(ephemeral.mayfly_secretsmanager_secret_version.db.secret_string)
}

resource "aws_iam_policy" "read" {
  policy = jsonencode({
    Statement = [{ Resource = concat(values(data.mayfly_revision.by_name)[*].arn, [data.mayfly_revision.db.arn]) }]
  })
}

resource "kubernetes_config_map_v1" "shop" {
  metadata {
    name = "shop"
  }
  data = {
    address = "${data.mayfly_plain_values.db.values.host}:${data.mayfly_plain_values.db.values.port}"
    name    = data.mayfly_plain_values.db.values.dbname
  }
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name = "shop"
  }
  data_wo = { for key, value in {
    url      = "postgres://${local.db.username}:${local.db.password}@${local.db.host}"
    optional = try(ephemeral.mayfly_kubernetes_secret.optional.data["p"], "fallback")
  } : key => value if value != null }
}

moved {
  from = kubernetes_secret_v1.shop
  to   = mayfly_kubernetes_secret.shop
}
