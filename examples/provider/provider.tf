terraform {
  required_providers {
    mayfly = { source = "terraform.local/mayfly/mayfly" }
  }
}

provider "mayfly" {
  region              = "eu-west-1"
  allowed_account_ids = ["123456789012"]

  assume_role {
    role_arn = "arn:aws:iam::123456789012:role/deploy"
  }

  default_tags {
    tags = { team = "shop" }
  }

  kubernetes {
    eks {
      name = "prod"
    }
  }
}
