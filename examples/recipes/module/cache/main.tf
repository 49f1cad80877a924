# This stands for a module that someone else publishes.

variable "namespace" {
  type = string
}

variable "password" {
  description = "If this is null, the module expects the Secret to exist."
  type        = string
  sensitive   = true
  default     = null
}

resource "kubernetes_secret_v1" "this" {
  count = var.password == null ? 0 : 1

  metadata {
    name      = "cache"
    namespace = var.namespace
  }
  data = { password = var.password }
}
