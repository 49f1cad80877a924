# By name, optionally followed by @region. No value is read into state.
terraform import mayfly_ssm_parameter.api_key /prod/shop/api-key
