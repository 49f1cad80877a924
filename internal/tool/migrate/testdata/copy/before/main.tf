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
resource "aws_ssm_parameter" "placeholder" {
  name      = "/shop/api-key"
  type      = "SecureString"
  value     = "dummy-value"
  overwrite = true

  lifecycle {
    ignore_changes = [
      # The console is the source of truth.
      value,
      tags_all, # The other team's.
      "description",
    ]
  }
}

resource "aws_ssm_parameter" "url" {
  name   = "/shop/url"
  type   = "SecureString"
  value  = "https://shop:${aws_ssm_parameter.placeholder.value}@api.example"
  key_id = var.key
  tags   = var.tags
}

resource "kubernetes_secret_v1" "shop" {
  metadata {
    name = "shop"
  }
  data = merge({ url = aws_ssm_parameter.url.value }, { optional = var.optional })

  timeouts {
    create = "1m"
  }
}

resource "kubernetes_secret" "filled" {
  metadata {
    name = "filled"
  }

  lifecycle {
    ignore_changes = [data]
  }
}

resource "kubernetes_secret_v1_data" "extra" {
  metadata {
    name = "theirs"
  }
  data       = { token = "abc" }
  force      = true
  depends_on = ["kubernetes_secret_v1.shop"]
}

output "name" {
  value = kubernetes_secret_v1.shop.metadata[0].name
}
