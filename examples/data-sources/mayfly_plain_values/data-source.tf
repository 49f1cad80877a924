# Only these two members reach state. The password beside them does not.
data "mayfly_plain_values" "db" {
  secret_id = "prod/shop/db"
  keys      = ["host", "port"]
}

output "db_address" {
  value = "${data.mayfly_plain_values.db.values.host}:${data.mayfly_plain_values.db.values.port}"
}
