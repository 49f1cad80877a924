// Package managed holds what the sinks and the issued credentials share: private
// state, the filling in of unknown values, what resources know of each other
// within one run, and the age of a value.
package managed

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-mayfly/internal/stateformat"
)

// PrivateState is the framework's private state, whose type it does not export.
type PrivateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// LoadPrivate decodes the private state, which is one JSON object, into each of
// the structs that parts point to. It returns false if there is none.
func LoadPrivate(ctx context.Context, from PrivateState, diags *diag.Diagnostics, parts ...any) (found bool) {
	saved, problems := from.GetKey(ctx, stateformat.PrivateKey)
	if diags.Append(problems...); saved == nil {
		return false
	}
	for _, part := range parts {
		if json.Unmarshal(saved, part) != nil {
			diags.AddError("Cannot read this resource's private state", "It is damaged.\n\nRemove the resource from state and import it again.")
		}
	}
	return true
}

// DropPrivate is for a refresh that removes its resource. Terraform would otherwise hand the private state on to the create's plan.
func DropPrivate(ctx context.Context, from PrivateState, diags *diag.Diagnostics) {
	diags.Append(from.SetKey(ctx, stateformat.PrivateKey, nil)...)
}

// SavePrivate saves the members of the given structs as one JSON object. They may hold names,
// times and random marks, and no value except one that a `moved` block is carrying out of the state.
func SavePrivate(ctx context.Context, to PrivateState, diags *diag.Diagnostics, parts ...any) {
	// The parts are plain data, so none of this can fail.
	members := map[string]json.RawMessage{}
	for _, part := range parts {
		encoded, _ := json.Marshal(part)
		_ = json.Unmarshal(encoded, &members)
	}
	saved, _ := json.Marshal(members)
	diags.Append(to.SetKey(ctx, stateformat.PrivateKey, saved)...)
}
