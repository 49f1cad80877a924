module "app" {
  source = "../../modules/app"
  name   = "staging"
}
