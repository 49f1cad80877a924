provider "mayfly" {
  dynamic "kubernetes" {
    for_each = var.eks_cluster == null ? [] : [var.eks_cluster]
    content {
      eks { name = kubernetes.value }
    }
  }
}

# Its random ID keeps this run's objects apart from any others.
resource "terraform_data" "run" {}

ephemeral "mayfly_secretsmanager_random_password" "new" {}

resource "mayfly_ssm_parameter" "password" {
  name             = "/mayfly-smoke-test/${terraform_data.run.id}/password"
  value_wo         = base64encode(ephemeral.mayfly_secretsmanager_random_password.new.random_password)
  value_wo_version = var.pin
}

ephemeral "mayfly_ssm_parameter" "password" {
  name = "${mayfly_ssm_parameter.password.name}:${mayfly_ssm_parameter.password.version}"
}

# Each of these three follows the password.

resource "mayfly_ssm_parameter" "copy" {
  name     = "/mayfly-smoke-test/${terraform_data.run.id}/copy"
  value_wo = ephemeral.mayfly_ssm_parameter.password.value
}

resource "mayfly_secretsmanager_secret_version" "copy" {
  count            = var.with_secret ? 1 : 0
  secret_id        = "mayfly-smoke-test"
  secret_string_wo = ephemeral.mayfly_ssm_parameter.password.value
}

resource "mayfly_kubernetes_secret" "copy" {
  count = var.eks_cluster == null ? 0 : 1
  metadata {
    name      = "mayfly-smoke-test-${terraform_data.run.id}"
    namespace = var.namespace
  }
  data_wo = { password = ephemeral.mayfly_ssm_parameter.password.value }
}

# Each copy is read back. An assert cannot see an ephemeral value, but a postcondition can.

ephemeral "mayfly_ssm_parameter" "copy" {
  name = "${mayfly_ssm_parameter.copy.name}:${mayfly_ssm_parameter.copy.version}"

  lifecycle {
    postcondition {
      condition     = self.value == ephemeral.mayfly_ssm_parameter.password.value
      error_message = "The parameter does not hold the password."
    }
  }
}

ephemeral "mayfly_secretsmanager_secret_version" "copy" {
  count      = var.with_secret ? 1 : 0
  secret_id  = mayfly_secretsmanager_secret_version.copy[0].arn
  version_id = mayfly_secretsmanager_secret_version.copy[0].version_id

  lifecycle {
    postcondition {
      condition     = self.secret_string == ephemeral.mayfly_ssm_parameter.password.value
      error_message = "The secret does not hold the password."
    }
  }
}

ephemeral "mayfly_kubernetes_secret" "copy" {
  count     = var.eks_cluster == null ? 0 : 1
  name      = mayfly_kubernetes_secret.copy[0].metadata[0].name
  namespace = var.namespace
  wait_for  = mayfly_kubernetes_secret.copy[0].revision

  lifecycle {
    postcondition {
      condition     = self.data.password == ephemeral.mayfly_ssm_parameter.password.value
      error_message = "The Secret does not hold the password."
    }
  }
}

output "versions" {
  description = "One entry for each object, which changes whenever the object is written."
  value = concat(
    [tostring(mayfly_ssm_parameter.password.version), tostring(mayfly_ssm_parameter.copy.version)],
    mayfly_secretsmanager_secret_version.copy[*].version_id,
    mayfly_kubernetes_secret.copy[*].revision,
  )
}
