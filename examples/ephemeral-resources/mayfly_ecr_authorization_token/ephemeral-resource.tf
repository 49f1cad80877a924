ephemeral "mayfly_ecr_authorization_token" "charts" {}

provider "helm" {
  registries = [{
    url      = replace(ephemeral.mayfly_ecr_authorization_token.charts.proxy_endpoint, "https://", "oci://")
    username = ephemeral.mayfly_ecr_authorization_token.charts.user_name
    password = ephemeral.mayfly_ecr_authorization_token.charts.password
  }]
}
