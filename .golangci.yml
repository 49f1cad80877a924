version: "2"

run:
  build-tags: [acceptance, peer]

linters:
  default: standard
  enable:
    - containedctx
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - forcetypeassert
    - gocritic
    - gosec
    - makezero
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|log\.(Print|Fatal|Panic).*|slog\..*|tflog\..*)$
          msg: whatever the provider prints reaches Terraform's log; use call.Policy.Log
    depguard:
      rules:
        below-terraform:
          files: ["**/internal/{age,awsclient,call,clients,eksauth,fault,generated,homedir,kube,oauth,redact,secretmap,tags}/**"]
          deny:
            - pkg: github.com/hashicorp
              desc: this layer knows nothing of Terraform
        sink-core:
          files: ["**/internal/{managed,sink}/*.go"]
          deny:
            - pkg: terraform-provider-mayfly/internal/awsclient
              desc: only a store knows its service
            - pkg: terraform-provider-mayfly/internal/kube
              desc: only a store knows its service
        secretmap:
          files: ["**/internal/secretmap/**", "!$test"]
          list-mode: strict
          allow: [$gostd, go.yaml.in/yaml/v3, github.com/magiconair/properties, golang.org/x/text/encoding/unicode, github.com/go-json-experiment/json/jsontext]
        tool:
          files: ["**/internal/tool/**", "!$test"]
          deny:
            - pkg: github.com/aws
              desc: the subcommands know nothing of AWS
            - pkg: github.com/hashicorp/terraform-plugin
              desc: the subcommands know nothing of the plugin framework
            - pkg: net/http
              desc: the subcommands make no network call
        binary:
          files: ["$all"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework
            - pkg: k8s.io/client-go/kubernetes
              desc: the clientset links every API group
  exclusions:
    rules:
      - path: ^(main\.go|internal/cmd/|internal/provider/provider\.go)
        linters: [forbidigo]
      # Names of attributes and operations, and the sandbox's made-up keys.
      - linters: [gosec]
        text: "G101"
      # Tests read their own files, and run the checkout's own tools.
      - path: _test\.go$
        linters: [gosec]
        text: "G(204|304|703)"

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [terraform-provider-mayfly]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
