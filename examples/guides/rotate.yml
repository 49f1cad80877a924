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
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # The wrapper would copy the state into the step's outputs.
      - uses: YOUR-ORG/terraform-provider-mayfly/.github/actions/install@main # Pin it to a commit.
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          aws-region: eu-west-1
      - run: terraform init -input=false
      - run: terraform apply -input=false -auto-approve
      - run: terraform state pull | terraform-provider-mayfly inventory -max-age 100d
        shell: bash
