TOOLS     := $(CURDIR)/.tools
BIN       := $(TOOLS)/env/bin
INSTALLER := $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))
PLATFORM  := $(shell go env GOOS)_$(shell go env GOARCH)
VERSION   := $(patsubst v%,%,$(shell git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null || echo v0.1.0))
PLUGINS   ?= $(HOME)/.terraform.d/plugins
FUZZTIME  ?= 1m
ACCEPT    := go test -count=1 -timeout=60m -parallel=8
# By default, Go spends up to a minute shrinking each input that reaches new code.
FUZZ      := go test -run='^$$' -fuzztime=$(FUZZTIME) -fuzzminimizetime=100x

# A cache shared between clones replays another's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache

OLD_CLIS := $(TOOLS)/terraform-1.11.2/.done $(TOOLS)/terraform-1.10.3/.done
PEER     := $(TOOLS)/terraform-provider-aws-6.46.0/.done

.PHONY: demo sandbox test test-all test-race test-peer fuzz bench lint vulncheck docs docs-check install package release tools

demo: tools
	@go run ./internal/cmd/demo

sandbox: tools
	@go run ./internal/cmd/sandbox $(if $(RUN),-- $(RUN))

test: tools $(OLD_CLIS)
	$(ACCEPT) -tags=acceptance -short ./...

test-all: tools $(OLD_CLIS)
	$(ACCEPT) -tags=acceptance ./...

# TestInstall weighs the binary, which the detector inflates.
test-race: tools $(OLD_CLIS)
	GOFLAGS="$(GOFLAGS) -race" $(ACCEPT) -tags=acceptance -skip=TestInstall ./...

test-peer: tools $(PEER)
	$(ACCEPT) -tags=acceptance,peer -run=TestPeer ./internal/e2e

fuzz:
	$(FUZZ) -fuzz=FuzzDotenv ./internal/secretmap
	$(FUZZ) -fuzz=FuzzJSON ./internal/secretmap
	$(FUZZ) -fuzz=FuzzYAML ./internal/secretmap
	$(FUZZ) -fuzz=FuzzProperties ./internal/secretmap
	$(FUZZ) -fuzz=FuzzAudit ./internal/tool/audit

bench: tools $(PEER)
	go run ./internal/cmd/bench
	go test -run='^$$' -bench=Growth -benchtime=1x ./internal/provider

lint: tools
	@unformatted=$$(gofmt -l main.go internal); test -z "$$unformatted" || { echo "Not gofmt-formatted: $$unformatted"; exit 1; }
	go build ./...
	go vet -tags=acceptance,peer ./...
	$(BIN)/golangci-lint run
	$(BIN)/terraform fmt -check -recursive examples
	$(BIN)/actionlint .github/workflows/*.yml examples/guides/*.yml
	.ci/goreleaser check

vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...

docs: tools $(TOOLS)/bin/tfplugindocs
	.ci/docs docs

docs-check: tools $(TOOLS)/bin/tfplugindocs
	.ci/docs .tools/docs
	@diff -ru docs .tools/docs || { echo "docs/ is stale: run 'make docs'."; exit 1; }

install:
	go build -ldflags='-s -w -X main.version=$(VERSION)' \
		-o "$(PLUGINS)/terraform.local/mayfly/mayfly/$(VERSION)/$(PLATFORM)/terraform-provider-mayfly_v$(VERSION)$(shell go env GOEXE)" .

package: tools
	SNAPSHOT_VERSION=$(VERSION) ONLY_TARGET=$(PLATFORM) .ci/goreleaser release --snapshot --clean --skip=sign

release: tools
	.ci/goreleaser release --clean

tools: $(TOOLS)/env/.done

# Makes the target's folder an environment with the given packages.
define environment
@test -n "$(INSTALLER)" || { echo "Install micromamba, mamba or conda first: the sandbox's tools come from conda-forge."; exit 1; }
rm -rf $(@D)
$(INSTALLER) create --yes --quiet --prefix $(@D) --override-channels --channel conda-forge $(1)
@touch $@
endef

$(TOOLS)/env/.done: .ci/environment.txt
	$(call environment,--file $<)

# One package in an environment of its own, named <package>-<version>.
$(TOOLS)/%/.done:
	$(call environment,$(shell echo $* | sed 's/\(.*\)-/\1=/'))

$(TOOLS)/bin/tfplugindocs:
	GOBIN=$(@D) go install github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0
