terraform {
  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

variable "secret" {
  type = object({ name = string, namespace = string })
}

# An assert cannot see an ephemeral value, but a postcondition can.
ephemeral "mayfly_kubernetes_secret" "shop" {
  name      = var.secret.name
  namespace = var.secret.namespace

  lifecycle {
    postcondition {
      condition     = self.data.API_KEY == "made-up-for-the-test"
      error_message = "API_KEY is not the parameter's value."
    }
  }
}
