# By user and key ID. AWS cannot show the key's secret again, so unless the secret
# already holds this key, the next apply issues a new one and keeps this as the previous key.
terraform import mayfly_iam_access_key.mailer mailer/AKIAIOSFODNN7EXAMPLE
