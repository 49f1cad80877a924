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

provider "aws" {
  alias  = "us"
  region = "us-east-1"
}

module "cluster" {
  source = "./cluster"
}

provider "kubernetes" {
  host  = "https://cluster.example"
  token = module.cluster.token
}

module "app" {
  source    = "./app"
  providers = { aws = aws.us }
}

module "legacy" {
  source = "./legacy"
}
