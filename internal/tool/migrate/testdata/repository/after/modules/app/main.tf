variable "name" {}

ephemeral "random_password" "app" {
  length = 20
}

resource "aws_secretsmanager_secret" "app_password" {
  name_prefix = "app-app-password-"
  description = "The value of random_password.app, in the workspace ${terraform.workspace}"
}

resource "mayfly_secretsmanager_secret_data" "app_password" {
  secret_id = aws_secretsmanager_secret.app_password.arn
  data_wo = {
    password = ephemeral.random_password.app.result
  }

  # The stored value is kept until this pin changes.
  data_wo_revision = 1
  keep_existing    = true
}

moved {
  from = random_password.app
  to   = mayfly_secretsmanager_secret_data.app_password
}

ephemeral "mayfly_secretsmanager_secret_version" "app_password" {
  secret_id = mayfly_secretsmanager_secret_data.app_password.secret_id
  wait_for  = mayfly_secretsmanager_secret_data.app_password.version_id
}

resource "mayfly_ssm_parameter" "app" {
  name     = "/${var.name}/password"
  type     = "SecureString"
  value_wo = ephemeral.mayfly_secretsmanager_secret_version.app_password.values.password
}

moved {
  from = aws_ssm_parameter.app
  to   = mayfly_ssm_parameter.app
}
