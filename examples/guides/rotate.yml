name: Rotate
on:
  schedule:
    - cron: "17 5 * * 1-4"
  workflow_dispatch:
concurrency: terraform
permissions:
  contents: read
  id-token: write
jobs:
  apply:
    # This runner has Terraform and the provider installed.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          aws-region: eu-west-1
      - run: terraform init -input=false
      - run: terraform apply -input=false -auto-approve
      - run: terraform state pull | terraform-provider-mayfly inventory -max-age 100d
        shell: bash
