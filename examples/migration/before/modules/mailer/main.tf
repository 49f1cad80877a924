variable "namespace" {
  type = string
}

resource "aws_iam_user" "mailer" {
  name = "shop-mailer"
}

resource "aws_iam_access_key" "mailer" {
  user = aws_iam_user.mailer.name
}

resource "kubernetes_secret_v1" "mailer" {
  metadata {
    name      = "mailer"
    namespace = var.namespace
  }
  data = {
    AWS_ACCESS_KEY_ID     = aws_iam_access_key.mailer.id
    AWS_SECRET_ACCESS_KEY = aws_iam_access_key.mailer.secret
  }
}
