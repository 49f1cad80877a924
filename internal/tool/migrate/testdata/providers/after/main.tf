variable "role" {
  type    = string
  default = null
}

variable "profile" {
  default = ""
}

provider "aws" {
  region            = "eu-west-1"
  profile           = var.profile
  s3_use_path_style = true

  assume_role {
    role_arn = var.role
  }
}

provider "mayfly" {
  alias = "aws_only"

  region  = "eu-west-1"
  profile = one(compact([var.profile]))

  dynamic "assume_role" {
    for_each = compact([nonsensitive(var.role)])

    content {
      role_arn = assume_role.value
    }
  }
}

provider "aws" {
  alias  = "us"
  region = "us-east-1"
}

provider "mayfly" {
  alias = "us"

  region = "us-east-1"

  kubernetes {
    host  = "https://cluster.example"
    token = module.cluster.token
  }
}

module "cluster" {
  source = "./cluster"

  providers = {
    mayfly.aws_only = mayfly.aws_only
  }
}

provider "kubernetes" {
  host  = "https://cluster.example"
  token = module.cluster.token
}

module "app" {
  source    = "./app"
  providers = { aws = aws.us, mayfly = mayfly.us }
}

module "legacy" {
  source = "./legacy"
}
