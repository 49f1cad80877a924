resource "mayfly_kubernetes_secret" "tracking" {
  metadata {
    name        = "tracking"
    namespace   = var.namespace
    labels      = { app = "shop" }
    annotations = { team = "payments" }
  }
  data_wo = {
    kept    = var.value
    dropped = var.value
  }
  binary_data_wo = { blob = base64encode(var.value) }
}

resource "mayfly_kubernetes_secret" "pinned" {
  metadata {
    name      = "pinned"
    namespace = var.namespace
  }
  type             = "kubernetes.io/basic-auth"
  immutable        = true
  overwrite        = true
  data_wo          = { password = var.value }
  data_wo_revision = 1
}

resource "mayfly_ssm_parameter" "tracking" {
  name            = "/tracking"
  description     = "Follows its source"
  allowed_pattern = ".+"
  key_id          = "alias/shop"
  tier            = "Advanced"
  tags            = { app = "shop" }
  value_wo        = var.value
}

resource "mayfly_ssm_parameter" "pinned" {
  name             = "/pinned"
  type             = "String"
  value_wo         = var.value
  value_wo_version = 1
}

resource "mayfly_secretsmanager_secret_version" "tracking" {
  secret_id        = "tracking"
  secret_string_wo = var.value
}

resource "mayfly_secretsmanager_secret_version" "pinned" {
  secret_id                = "pinned"
  secret_binary_wo         = base64encode(var.value)
  secret_binary_wo_version = 1
}

resource "mayfly_secretsmanager_secret_data" "tracking_keys" {
  secret_id = "tracking_keys"
  data_wo = {
    kept    = var.value
    dropped = var.value
  }
}

resource "mayfly_secretsmanager_secret_data" "pinned_keys" {
  secret_id        = "pinned_keys"
  keep_existing    = true
  data_wo          = { password = var.value }
  data_wo_revision = 1
}

resource "mayfly_kubernetes_secret_data" "tracking_keys" {
  metadata {
    name      = "tracking-keys"
    namespace = var.namespace
  }
  data_wo = {
    kept    = var.value
    dropped = var.value
  }
}

resource "mayfly_kubernetes_secret_data" "pinned_keys" {
  metadata {
    name      = "pinned-keys"
    namespace = var.namespace
  }
  data_wo          = { password = var.value }
  data_wo_revision = 1
}
