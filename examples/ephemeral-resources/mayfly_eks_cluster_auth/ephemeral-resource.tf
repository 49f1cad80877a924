ephemeral "mayfly_eks_cluster_auth" "main" {
  name = "prod"
}

provider "helm" {
  kubernetes = {
    host = "https://cluster.shop.example"
    exec = ephemeral.mayfly_eks_cluster_auth.main.exec
  }
}
