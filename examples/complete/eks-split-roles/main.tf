variable "cluster_name" {
  type = string
}

variable "plan_role_arn" {
  type    = string
  default = null
}

variable "apply_role_arn" {
  type    = string
  default = null
}

# Opened again during apply, so a saved plan carries nothing of the plan's role.
ephemeral "mayfly_eks_cluster_connection" "main" {
  name     = var.cluster_name
  role_arn = terraform.applying ? var.apply_role_arn : var.plan_role_arn
}

provider "helm" {
  kubernetes = {
    host                   = ephemeral.mayfly_eks_cluster_connection.main.host
    cluster_ca_certificate = ephemeral.mayfly_eks_cluster_connection.main.cluster_ca_certificate
    exec                   = ephemeral.mayfly_eks_cluster_connection.main.exec
  }
}

provider "kubernetes" {
  host                   = ephemeral.mayfly_eks_cluster_connection.main.host
  cluster_ca_certificate = ephemeral.mayfly_eks_cluster_connection.main.cluster_ca_certificate

  exec {
    api_version = ephemeral.mayfly_eks_cluster_connection.main.exec.api_version
    command     = ephemeral.mayfly_eks_cluster_connection.main.exec.command
    args        = ephemeral.mayfly_eks_cluster_connection.main.exec.args
    env         = ephemeral.mayfly_eks_cluster_connection.main.exec.env
  }
}

resource "helm_release" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/chart"
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = var.namespace
  }
  data = { theme = "dark" }
}
