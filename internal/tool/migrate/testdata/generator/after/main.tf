provider "aws" {
  region = "eu-west-1"
}

provider "mayfly" {
  region = "eu-west-1"
}

variable "generation" {
  default = "1"
}

# The database's password.
ephemeral "random_password" "db" {
  length = 32
}

resource "aws_secretsmanager_secret" "db_password" {
  name_prefix = "shop-db-password-"
  description = "The value of random_password.db, in the workspace ${terraform.workspace}"

  lifecycle {
    prevent_destroy = true
  }
}

resource "mayfly_secretsmanager_secret_data" "db_password" {
  secret_id = aws_secretsmanager_secret.db_password.arn
  data_wo = {
    password = ephemeral.random_password.db.result
  }

  # The stored value is kept until this pin changes.
  data_wo_revision = jsonencode({ for key, value in { generation = var.generation } : key => tostring(value) if value != null })
  keep_existing    = true
}

moved {
  from = random_password.db
  to   = mayfly_secretsmanager_secret_data.db_password
}

ephemeral "mayfly_secretsmanager_secret_version" "db_password" {
  secret_id = mayfly_secretsmanager_secret_data.db_password.secret_id
  wait_for  = mayfly_secretsmanager_secret_data.db_password.version_id
}

ephemeral "random_password" "users" {
  for_each = toset(["reader", "writer"])
  length   = 24
  numeric  = false
}

resource "aws_secretsmanager_secret" "users_password" {
  for_each = toset(["reader", "writer"])

  name_prefix = "shop-users-password-"
  description = "The value of random_password.users, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "users_password" {
  for_each = toset(["reader", "writer"])

  secret_id = aws_secretsmanager_secret.users_password[each.key].arn
  data_wo = {
    password    = ephemeral.random_password.users[each.key].result
    bcrypt_hash = ephemeral.random_password.users[each.key].bcrypt_hash
  }
  moved_values = { password = "result" }

  # The stored value is kept until this pin changes.
  data_wo_revision = 1
  keep_existing    = true
}

moved {
  from = random_password.users
  to   = mayfly_secretsmanager_secret_data.users_password
}

ephemeral "mayfly_secretsmanager_secret_version" "users_password" {
  for_each = toset(["reader", "writer"])

  secret_id = mayfly_secretsmanager_secret_data.users_password[each.key].secret_id
  wait_for  = mayfly_secretsmanager_secret_data.users_password[each.key].version_id
}

ephemeral "random_password" "session" {
  length = 40
}

resource "aws_secretsmanager_secret" "session_string" {
  name_prefix = "shop-session-string-"
  description = "The value of random_string.session, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "session_string" {
  secret_id = aws_secretsmanager_secret.session_string.arn
  data_wo = {
    result = ephemeral.random_password.session.result
  }

  # The stored value is kept until this pin changes.
  data_wo_revision = 1
  keep_existing    = true
}

moved {
  from = random_string.session
  to   = mayfly_secretsmanager_secret_data.session_string
}

ephemeral "mayfly_secretsmanager_secret_version" "session_string" {
  secret_id = mayfly_secretsmanager_secret_data.session_string.secret_id
  wait_for  = mayfly_secretsmanager_secret_data.session_string.version_id
}

ephemeral "random_bytes" "cookie" {
  count  = 2
  length = 16
}

resource "aws_secretsmanager_secret" "cookie_id" {
  count = 2

  name_prefix = "shop-cookie-id-"
  description = "The value of random_id.cookie, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "cookie_id" {
  count = 2

  secret_id = aws_secretsmanager_secret.cookie_id[count.index].arn
  data_wo = {
    hex     = ephemeral.random_bytes.cookie[count.index].hex
    b64_url = replace(replace(trim(ephemeral.random_bytes.cookie[count.index].base64, "="), "+", "-"), "/", "_")
  }

  # The stored value is kept until this pin changes.
  data_wo_revision = 1
  keep_existing    = true
}

moved {
  from = random_id.cookie
  to   = mayfly_secretsmanager_secret_data.cookie_id
}

ephemeral "mayfly_secretsmanager_secret_version" "cookie_id" {
  count = 2

  secret_id = mayfly_secretsmanager_secret_data.cookie_id[count.index].secret_id
  wait_for  = mayfly_secretsmanager_secret_data.cookie_id[count.index].version_id
}

# This one is a part of a name, so it is no secret.
resource "random_id" "suffix" {
  byte_length = 4
}

ephemeral "tls_private_key" "deploy" {
  algorithm = "ED25519"
}

resource "aws_secretsmanager_secret" "deploy_key" {
  name_prefix = "shop-deploy-key-"
  description = "The value of tls_private_key.deploy, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "deploy_key" {
  secret_id = aws_secretsmanager_secret.deploy_key.arn
  data_wo = {
    private_key_pem     = ephemeral.tls_private_key.deploy.private_key_pem
    private_key_openssh = ephemeral.tls_private_key.deploy.private_key_openssh
    public_key_openssh  = ephemeral.tls_private_key.deploy.public_key_openssh
  }
  plain_keys = ["public_key_openssh"]

  # The stored value is kept until this pin changes.
  data_wo_revision = 1
  keep_existing    = true
}

moved {
  from = tls_private_key.deploy
  to   = mayfly_secretsmanager_secret_data.deploy_key
}

ephemeral "mayfly_secretsmanager_secret_version" "deploy_key" {
  secret_id = mayfly_secretsmanager_secret_data.deploy_key.secret_id
  wait_for  = mayfly_secretsmanager_secret_data.deploy_key.version_id
}

resource "aws_key_pair" "deploy" {
  key_name   = "deploy-${random_id.suffix.hex}"
  public_key = mayfly_secretsmanager_secret_data.deploy_key.plain.public_key_openssh
  depends_on = [mayfly_secretsmanager_secret_data.db_password]
}

resource "mayfly_ssm_parameter" "all" {
  name = "/shop/all"
  type = "SecureString"
  value_wo = jsonencode({
    db      = ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password
    hashes  = { for name, user in ephemeral.mayfly_secretsmanager_secret_version.users_password : name => user.values.bcrypt_hash }
    reader  = ephemeral.mayfly_secretsmanager_secret_version.users_password["reader"].values.password
    session = ephemeral.mayfly_secretsmanager_secret_version.session_string.values.result
    cookies = ephemeral.mayfly_secretsmanager_secret_version.cookie_id[*].values.b64_url
    suffix  = random_id.suffix.hex
    deploy  = ephemeral.mayfly_secretsmanager_secret_version.deploy_key.values.private_key_openssh
  })
}

moved {
  from = aws_ssm_parameter.all
  to   = mayfly_ssm_parameter.all
}
