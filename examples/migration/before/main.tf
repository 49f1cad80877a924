resource "kubernetes_config_map_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data = {
    DB_ENGINE = "postgres"
    DB_HOST   = local.db_host
    DB_PORT   = "5432"
  }
}

module "mailer" {
  source    = "./modules/mailer"
  namespace = var.namespace
}
