resource "aws_ssm_parameter" "it" {
  name  = "/it"
  type  = "SecureString"
  value = "it"
}
