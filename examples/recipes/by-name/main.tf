# ECS reads the key itself, each time that it starts a task.
resource "aws_ecs_task_definition" "shop" {
  family             = "shop"
  execution_role_arn = var.role_arn
  container_definitions = jsonencode([{
    name    = "shop"
    image   = "shop:1"
    memory  = 512
    secrets = [{ name = "DB_PASSWORD", valueFrom = "${data.aws_secretsmanager_secret.db.arn}:password::" }]
  }])
}

# The function's own code calls GetSecretValue.
resource "aws_lambda_function" "shop" {
  function_name = "shop"
  role          = var.role_arn
  runtime       = "python3.13"
  handler       = "shop.handle"
  filename      = "shop.zip"
  environment {
    variables = { DB_SECRET_ARN = data.aws_secretsmanager_secret.db.arn }
  }
}

# The machine fetches the secret as it boots.
resource "aws_launch_template" "shop" {
  name = "shop"
  user_data = base64encode(<<-EOT
    #!/bin/sh
    umask 077
    aws secretsmanager get-secret-value --secret-id ${data.aws_secretsmanager_secret.db.arn} \
      --query SecretString --output text >/etc/shop/db.json
  EOT
  )
}
