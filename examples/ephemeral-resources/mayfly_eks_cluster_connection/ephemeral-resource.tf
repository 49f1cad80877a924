ephemeral "mayfly_eks_cluster_connection" "main" {
  name = "prod"
}

provider "helm" {
  kubernetes = {
    host                   = ephemeral.mayfly_eks_cluster_connection.main.host
    cluster_ca_certificate = ephemeral.mayfly_eks_cluster_connection.main.cluster_ca_certificate
    exec                   = ephemeral.mayfly_eks_cluster_connection.main.exec
  }
}
