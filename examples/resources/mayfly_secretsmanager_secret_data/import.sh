# The name or the ARN of the secret, with @region after it if that is not the provider's.
terraform import mayfly_secretsmanager_secret_data.connection prod/shop/db
