name: Audit
on: pull_request
permissions:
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
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: eu-west-1
      - name: Install the provider and the audit
        run: |
          mkdir -p ~/.terraform.d/plugins
          cp -R mirror/. ~/.terraform.d/plugins
          unzip -p mirror/terraform.local/mayfly/mayfly/*_linux_amd64.zip 'terraform-provider-mayfly*' >"$RUNNER_TEMP/terraform-provider-mayfly"
          chmod +x "$RUNNER_TEMP/terraform-provider-mayfly"
          echo "$RUNNER_TEMP" >>"$GITHUB_PATH"
      - name: Plan
        run: |
          terraform init -input=false
          terraform plan -input=false -out="$RUNNER_TEMP/saved.tfplan"
          terraform show -json "$RUNNER_TEMP/saved.tfplan" >"$RUNNER_TEMP/plan.json"
      - name: Report to code scanning
        run: |
          terraform-provider-mayfly audit -config . -allow audit.allow -format sarif <"$RUNNER_TEMP/plan.json" >audit.sarif || test $? -eq 2
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: audit.sarif
      - name: Fail on any finding
        run: terraform-provider-mayfly audit -config . -allow audit.allow -format github <"$RUNNER_TEMP/plan.json"
