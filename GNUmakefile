TOOLS     := $(CURDIR)/.tools
BIN       := $(TOOLS)/env/bin
INSTALLER := $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))
PLATFORM  := $(shell go env GOOS)_$(shell go env GOARCH)
VERSION   := $(shell sed -n 's/^var version = "\(.*\)"/\1/p' main.go)
PLUGINS   ?= $(HOME)/.terraform.d/plugins
BINDIR    ?= $(or $(shell go env GOBIN),$(shell go env GOPATH | cut -d: -f1)/bin)
PLATFORMS ?= $(PLATFORM)
# Nothing of the folder, the clone or the C compiler reaches the binary, so one commit and one Go give one checksum.
# The tag drops gRPC's trace page. The CLI hashes the binary in every run, so each megabyte costs time.
AS_BUILT  := CGO_ENABLED=0 GOAMD64=v1 GOARM64=v8.0 GOWORK=off GOFLAGS='-trimpath -buildvcs=false -tags=grpcnotrace'
BUILD     := $(AS_BUILT) go build -ldflags='-s -w -X main.version=$(VERSION)'
FUZZTIME  ?= 1m
ACCEPT    := go test -count=1 -timeout=60m -parallel=8
# By default, Go spends up to a minute shrinking each input that reaches new code.
FUZZ      := go test -run='^$$' -fuzztime=$(FUZZTIME) -fuzzminimizetime=100x

# A cache shared between clones replays another's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache

OLD_CLIS := $(TOOLS)/terraform-1.11.2/.done $(TOOLS)/terraform-1.10.3/.done
PEER     := $(TOOLS)/terraform-provider-aws-6.46.0/.done

.PHONY: demo sandbox test test-all test-race test-peer fuzz bench lint vulncheck docs docs-check install mirror package release tools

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
	$(AS_BUILT) go run ./internal/cmd/bench $(SCENARIOS)
	$(if $(SCENARIOS),,go test -run='^$$' -bench=Growth -benchtime=1x ./internal/provider)

lint: tools
	@unformatted=$$(gofmt -l *.go internal); test -z "$$unformatted" || { echo "Not gofmt-formatted: $$unformatted"; exit 1; }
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
	$(BUILD) -o "$(BINDIR)/terraform-provider-mayfly" .
	@"$(BINDIR)/terraform-provider-mayfly" install -dir "$(PLUGINS)"
	@echo; echo "Built with $$(go env GOVERSION). The commands are in $(BINDIR)."
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo "Add that folder to your PATH."; esac

# The provider alone, for other machines.
mirror:
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%_*} GOARCH=$${platform#*_}; \
		$(BUILD) -o "$(PLUGINS)/terraform.local/mayfly/mayfly/$(VERSION)/$$platform/terraform-provider-mayfly_v$(VERSION)$$(go env GOEXE)" . || exit; \
	done

package: tools
	SNAPSHOT_VERSION=$(VERSION) ONLY_TARGET=$(PLATFORM) .ci/goreleaser release --snapshot --clean --skip=sign

release: tools
	@git tag --points-at HEAD | grep -qxF 'v$(VERSION)' || { echo "main.go has the version $(VERSION), and this commit's tag is another."; exit 1; }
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
