module "app" {
  source = "../../modules/app"
  name   = "prod"
}
