import {
  to = mayfly_iam_access_key.mailer
  identity = {
    user = "mailer"
    id   = "AKIAIOSFODNN7EXAMPLE"
  }
}
