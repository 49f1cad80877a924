variable "namespace" {}
variable "host" {}
variable "authority" {}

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
  token                  = module.cluster.token
}

resource "kubernetes_secret_v1" "prod" {
  metadata {
    name      = "prod"
    namespace = var.namespace
  }
  data = { password = "typed-into-the-configuration" }
}
