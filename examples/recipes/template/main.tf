ephemeral "mayfly_secretsmanager_secret_version" "db" {
  secret_id = "prod/shop/db"
}

ephemeral "mayfly_file" "template" {
  path = "${path.module}/shop.ini.tftpl"
}

resource "mayfly_kubernetes_secret" "config" {
  metadata {
    name      = "config"
    namespace = var.namespace
  }
  data_wo = {
    "shop.ini" = templatestring(ephemeral.mayfly_file.template.content, {
      password = ephemeral.mayfly_secretsmanager_secret_version.db.values.password
    })
  }
}
