# By name or ARN, optionally followed by @region. It takes over the current version, and reads no value into state.
terraform import mayfly_secretsmanager_secret_version.admin prod/shop/admin
