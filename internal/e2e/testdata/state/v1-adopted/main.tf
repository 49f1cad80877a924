# Every resource here but the first three was imported, or moved from a hashicorp provider.
variable "first_pin" {
  type    = string
  default = null
}

resource "mayfly_kubernetes_secret" "pinned" {
  metadata {
    name      = "pinned"
    namespace = var.namespace
  }
  data_wo          = { password = var.value }
  data_wo_revision = 1
}

resource "mayfly_kubernetes_secret" "immutable" {
  metadata {
    name      = "immutable"
    namespace = var.namespace
  }
  immutable = true
  data_wo   = { password = var.value }
}

resource "mayfly_ssm_parameter" "pinned" {
  name             = "/pinned"
  value_wo         = var.value
  value_wo_version = 1
}

resource "mayfly_kubernetes_secret" "imported" {
  metadata {
    name      = "imported"
    namespace = var.namespace
  }
  data_wo          = { password = var.value }
  data_wo_revision = var.first_pin
}

resource "mayfly_ssm_parameter" "imported" {
  name             = "/imported"
  value_wo         = var.value
  value_wo_version = var.first_pin
}

resource "mayfly_secretsmanager_secret_version" "imported" {
  secret_id                = "imported"
  secret_string_wo         = var.value
  secret_string_wo_version = var.first_pin
}

resource "mayfly_kubernetes_secret" "moved" {
  metadata {
    name      = "moved"
    namespace = var.namespace
  }
  data_wo          = { password = var.value }
  data_wo_revision = var.first_pin
}

resource "mayfly_ssm_parameter" "moved" {
  name             = "/moved"
  value_wo         = var.value
  value_wo_version = var.first_pin
}

resource "mayfly_secretsmanager_secret_version" "moved" {
  secret_id                = "moved"
  secret_string_wo         = var.value
  secret_string_wo_version = var.first_pin
}
