provider "mayfly" {
  alias = "aws"
}

ephemeral "mayfly_secretsmanager_secret_version" "kubeconfig" {
  provider  = mayfly.aws
  secret_id = "prod/cluster/kubeconfig"
}

provider "mayfly" {
  kubernetes {
    config_raw = ephemeral.mayfly_secretsmanager_secret_version.kubeconfig.secret_string
  }
}
