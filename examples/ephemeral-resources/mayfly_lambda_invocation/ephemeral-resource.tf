ephemeral "mayfly_lambda_invocation" "licence" {
  function_name = "issue-licence"
  payload       = jsonencode({ product = "shop" })
  timeout       = "2m"

  # Run during apply only, not during plan.
  wait_for = timestamp()
}
