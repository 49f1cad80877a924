ephemeral "mayfly_eks_cluster_auth" "this" {
  name     = "shop"
  provider = mayfly.aws_only
}

output "token" {
  value     = ephemeral.mayfly_eks_cluster_auth.this.token
  sensitive = true
  ephemeral = true
}
