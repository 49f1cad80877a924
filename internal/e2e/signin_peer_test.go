//go:build acceptance && peer

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/provider"
)

// declaredBlock is a block in the output of `providers schema -json`.
type declaredBlock struct {
	Attributes map[string]struct {
		Type                         json.RawMessage
		Required, Optional, Computed bool
	}
	Blocks map[string]struct {
		Block declaredBlock
		Mode  string `json:"nesting_mode"`
	} `json:"block_types"`
}

type providerSchema struct {
	Provider  struct{ Block declaredBlock }
	Resources map[string]struct{ Block declaredBlock } `json:"resource_schemas"`
}

func (w *world) bothSchemas() (ours, peer providerSchema) {
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.configure(`provider "aws" {}`)
	w.init()
	var schemas struct {
		Providers map[string]providerSchema `json:"provider_schemas"`
	}
	w.ok(json.Unmarshal([]byte(must(w.workspace.Run(w.Context(), "providers", "schema", "-json"))), &schemas))
	return schemas.Providers[provider.Address], schemas.Providers["registry.terraform.io/hashicorp/aws"]
}

// types returns the type of each argument, by its path.
func (b declaredBlock) types() map[string]string {
	types := map[string]string{}
	for name, attribute := range b.Attributes {
		types[name] = string(attribute.Type)
	}
	for block, nested := range b.Blocks {
		for name, kind := range nested.Block.types() {
			types[block+"."+name] = kind
		}
	}
	return types
}

func TestPeerProviderArgumentsAreTakenOrListedInTheManual(t *testing.T) {
	w := alone(t)
	ours, peer := w.bothSchemas()
	taken, theirs := ours.Provider.Block.types(), peer.Provider.Block.types()
	// The peer declares this boolean as a string, to tell false from unset.
	theirs["skip_metadata_api_check"] = `"bool"`

	manual := string(must(os.ReadFile(filepath.Join(stack.Root, "templates/index.md.tmpl"))))
	_, table, _ := strings.Cut(manual, "| Argument | Why it is not taken |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed string
	for row := range strings.Lines(table) {
		listed += strings.Split(row, "|")[1]
	}
	w.output(listed).has("In `endpoints`: any other service")

	for name, kind := range theirs {
		isListed := strings.Contains(listed, "`"+name+"`")
		switch ourKind, isTaken := taken[name]; {
		case isTaken && (isListed || ourKind != kind):
			t.Errorf("%s is %s here and %s there; the manual says that it is not taken: %t", name, ourKind, kind, isListed)
		case !isTaken && !isListed && !strings.HasPrefix(name, "endpoints."):
			t.Errorf("%s is neither taken nor listed", name)
		}
	}
	for _, service := range awsclient.EndpointNames() {
		equal(w, "the peer's endpoint "+service, theirs["endpoints."+service], `"string"`)
	}
}
