provider "aws" {
  region = "ap-south-1"
}

provider "mayfly" {
  alias = "aws_only"

  region = "ap-south-1"
}

resource "mayfly_ssm_parameter" "legacy" {
  name     = "/legacy"
  type     = "SecureString"
  value_wo = "legacy"
  provider = mayfly.aws_only
}

moved {
  from = aws_ssm_parameter.legacy
  to   = mayfly_ssm_parameter.legacy
}
