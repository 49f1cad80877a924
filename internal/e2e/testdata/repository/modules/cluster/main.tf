variable "name" {}

data "aws_eks_cluster" "this" {
  name = var.name
}

data "aws_eks_cluster_auth" "this" {
  name = var.name
}

output "cluster" {
  value = data.aws_eks_cluster.this
}

output "token" {
  value     = data.aws_eks_cluster_auth.this.token
  sensitive = true
}
