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

# ECR gives a new login on each call, so every plan shows an update. Each lasts
# 12 hours: apply at least that often.
ephemeral "mayfly_ecr_authorization_token" "registry" {}

resource "mayfly_kubernetes_secret" "pull" {
  metadata {
    name      = "ecr"
    namespace = var.namespace
  }
  type    = "kubernetes.io/dockerconfigjson"
  data_wo = { ".dockerconfigjson" = ephemeral.mayfly_ecr_authorization_token.registry.docker_config_json }
}
