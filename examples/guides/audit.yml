name: Audit
on: pull_request
permissions:
  actions: read # A private repository needs this to upload the report.
  contents: read
  id-token: write
  security-events: write
defaults:
  run:
    shell: bash
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # The wrapper would copy the plan into the step's outputs.
      - uses: YOUR-ORG/terraform-provider-mayfly/.github/actions/install@main # Pin it to a commit.
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: eu-west-1
      - name: Plan
        run: |
          terraform init -input=false
          terraform plan -input=false -out="$RUNNER_TEMP/saved.tfplan"
          terraform show -json "$RUNNER_TEMP/saved.tfplan" >"$RUNNER_TEMP/plan.json"
      - name: Report to code scanning
        run: |
          terraform-provider-mayfly audit -config . -allow audit.allow -format sarif <"$RUNNER_TEMP/plan.json" >audit.sarif || test $? -eq 2
      - uses: github/codeql-action/upload-sarif@v4
        continue-on-error: true # Without code scanning, the gate below still decides.
        with:
          sarif_file: audit.sarif
      - name: Fail on any finding
        if: ${{ !cancelled() }}
        run: terraform-provider-mayfly audit -config . -allow audit.allow -format github <"$RUNNER_TEMP/plan.json"
