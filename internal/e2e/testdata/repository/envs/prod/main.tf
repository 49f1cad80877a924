variable "namespace" {}
variable "host" {}
variable "authority" {}

# The peer signs its token for the sandbox's STS, which the cluster refuses. So the first apply is given another.
variable "first_token" { default = null }

module "app" {
  source = "../../modules/app"
  name   = "prod"
}

module "cluster" {
  source = "../../modules/cluster"
  name   = "sandbox"
}

provider "kubernetes" {
  host                   = var.host
  cluster_ca_certificate = var.authority
  token                  = coalesce(var.first_token, module.cluster.token)
}

resource "kubernetes_secret_v1" "prod" {
  metadata {
    name      = "prod"
    namespace = var.namespace
  }
  data = { password = "typed-into-the-configuration" }
}
