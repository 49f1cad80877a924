module "app" {
  source = "../../modules/app"
  name   = "staging"
}

data "terraform_remote_state" "prod" {
  backend = "local"
}
