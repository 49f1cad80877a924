variable "cluster_name" {
  type = string
}

provider "mayfly" {
  kubernetes {
    eks {
      name = var.cluster_name
    }
  }
}

# ECR gives a new login on each call, which lasts 12 hours.
ephemeral "mayfly_ecr_authorization_token" "registry" {}

resource "mayfly_kubernetes_secret" "pull" {
  metadata {
    name      = "ecr"
    namespace = var.namespace
  }
  type    = "kubernetes.io/dockerconfigjson"
  data_wo = { ".dockerconfigjson" = ephemeral.mayfly_ecr_authorization_token.registry.docker_config_json }

  # Any apply renews a login that is six hours old, and other plans are quiet.
  data_wo_revision = 1
  rotate_after     = "6h"
}
