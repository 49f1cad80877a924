package sink

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// memory is a sink's private state. It holds names and random marks only.
type memory struct {
	// Owner is the mark that create put on the object. Delete leaves an object
	// with another, which is how a successor under the same name survives.
	Owner string `json:"owner,omitempty"`
	// Adopted holds from an import or a move until the first pin or write.
	Adopted bool `json:"adopted,omitempty"`
	// Stale says that the state may be behind the object.
	Stale bool `json:"stale,omitempty"`

	// withheld says that Terraform passed no private state, as it does not when
	// it replaces a tainted resource.
	withheld bool

	// Keys are the Secret's keys as last declared.
	Keys []string `json:"keys,omitempty"`
	// Inherited are further keys that are ours to remove at the next write.
	Inherited []string `json:"inherited,omitempty"`

	// ChoseKey says that the parameter's key_id was configured, so that
	// dropping the argument means "back to the default key".
	ChoseKey bool `json:"chose_key,omitempty"`
}

const memoryKey = "mayfly"

// private is the framework's private state, whose type it does not export.
type private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func recall(ctx context.Context, from private, diags *diag.Diagnostics) (mem memory) {
	saved, problems := from.GetKey(ctx, memoryKey)
	diags.Append(problems...)
	if saved != nil && json.Unmarshal(saved, &mem) != nil {
		diags.AddError("Cannot read this resource's private state", "It is damaged.\n\nRemove the resource from state and import it again.")
	}
	mem.withheld = saved == nil
	return mem
}

// owns reports whether an object with the given mark is this resource's to delete.
func (m memory) owns(mark string) bool {
	return mark == m.Owner || m.withheld
}

func (m memory) save(ctx context.Context, to private, diags *diag.Diagnostics) {
	saved, _ := json.Marshal(m) // Strings and booleans cannot fail.
	diags.Append(to.SetKey(ctx, memoryKey, saved)...)
}
