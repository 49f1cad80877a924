variable "namespace" {}

module "app" {
  source = "../../modules/app"
  name   = "prod"
}

module "cluster" {
  source = "../../modules/cluster"
  name   = "sandbox"
}

provider "kubernetes" {
  host                   = module.cluster.cluster.endpoint
  cluster_ca_certificate = base64decode(module.cluster.cluster.certificate_authority[0].data)
  token                  = module.cluster.token
}

resource "kubernetes_secret_v1" "prod" {
  metadata {
    name      = "prod"
    namespace = var.namespace
  }
  data = { password = "typed-into-the-configuration" }
}
