resource "mayfly_iam_access_key" "mailer" {
  user      = "mailer"
  secret_id = "prod/shop/smtp"
  rotation  = "2026-01"

  keys = {
    id                   = "SMTP_USER"
    secret               = "AWS_SECRET_ACCESS_KEY"
    ses_smtp_password_v4 = "SMTP_PASSWORD"
  }
}
