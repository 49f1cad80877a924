variable "key" {
  default = ""
}

variable "tags" {
  default = { team = null }
}

variable "optional" {
  type    = string
  default = null
}

# Somebody puts the real value in by hand.
resource "mayfly_ssm_parameter" "placeholder" {
  name     = "/shop/api-key"
  type     = "SecureString"
  value_wo = "dummy-value"

  lifecycle {
    ignore_changes = [
      # The console is the source of truth.
      value_wo,
      # The other team's.
      "description",
    ]
  }
}

moved {
  from = aws_ssm_parameter.placeholder
  to   = mayfly_ssm_parameter.placeholder
}

ephemeral "mayfly_ssm_parameter" "placeholder" {
  name     = mayfly_ssm_parameter.placeholder.name
  wait_for = mayfly_ssm_parameter.placeholder.version
}

resource "mayfly_ssm_parameter" "url" {
  name     = "/shop/url"
  type     = "SecureString"
  value_wo = "https://shop:${ephemeral.mayfly_ssm_parameter.placeholder.value}@api.example"
  key_id   = one(compact([var.key]))
  tags     = { for key, value in merge({}, var.tags) : key => value if value != null }
}

locals {
  url_value = sensitive(tostring("https://shop:${ephemeral.mayfly_ssm_parameter.placeholder.value}@api.example"))
}

moved {
  from = aws_ssm_parameter.url
  to   = mayfly_ssm_parameter.url
}

resource "mayfly_kubernetes_secret" "shop" {
  metadata {
    name = "shop"
  }
  data_wo = { for key, value in merge({ url = local.url_value }, { optional = var.optional }) : key => value if value != null }
}

moved {
  from = kubernetes_secret_v1.shop
  to   = mayfly_kubernetes_secret.shop
}

resource "mayfly_kubernetes_secret" "filled" {
  metadata {
    name = "filled"
  }

  lifecycle {
    ignore_changes = [data_wo]
  }
  data_wo = {}
}

moved {
  from = kubernetes_secret.filled
  to   = mayfly_kubernetes_secret.filled
}

resource "mayfly_kubernetes_secret_data" "extra" {
  metadata {
    name = "theirs"
  }
  data_wo    = { token = "abc" }
  depends_on = ["mayfly_kubernetes_secret.shop"]
}

moved {
  from = kubernetes_secret_v1_data.extra
  to   = mayfly_kubernetes_secret_data.extra
}

output "name" {
  value = mayfly_kubernetes_secret.shop.metadata[0].name
}
