package sink

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Private is the life cycle's part of a sink's private state. It holds names and
// random marks only. Released state has these JSON names, so they never change.
type Private struct {
	// Mark is the random text that the sink puts on its object. Each create makes
	// a new one, so a successor under the same name is told from its predecessor.
	Mark string `json:"owner,omitempty"`
	// Origin tells the object from a later one of the same name, in the store's
	// own terms. It stands in for the mark on an object that lacks one.
	Origin string `json:"origin,omitempty"`

	// Adopted holds from an import or a move until the first pin.
	Adopted bool `json:"adopted,omitempty"`
	// Stale says that the last refresh could not read the object.
	Stale bool `json:"stale,omitempty"`

	// Keys are the keys as last declared.
	Keys []string `json:"keys,omitempty"`
	// Inherited are further keys that are ours, and that the next write removes.
	Inherited []string `json:"inherited,omitempty"`

	Plan planNotes `json:"plan,omitzero"`
}

// planNotes pass from a plan to the update that follows it. Terraform plans
// again during apply, so they come from a configuration that is wholly known.
type planNotes struct {
	// Reach is how much the plan left unknown.
	Reach Reach `json:"reach,omitempty"`
	// Replace says that the update has to delete the object and create another.
	Replace bool `json:"replace,omitempty"`
	// Ignored says that ignore_changes hid all keys but the Visible ones. Only a
	// plan can tell, since Terraform gives an update the whole configuration.
	Ignored bool     `json:"ignored,omitempty"`
	Visible []string `json:"visible,omitempty"`
}

func (p Private) ownedKeys() []string {
	return union(p.Keys, p.Inherited)
}

// fillOwner copies the mark to the `owner` attribute, if there is one and it is
// not set. Terraform withholds private state when it replaces a tainted
// resource, and that delete must still know its own object.
func (p Private) fillOwner(owner *types.String) {
	if owner != nil && owner.ValueString() == "" {
		*owner = types.StringValue(strings.TrimSpace(p.Mark + " " + p.Origin))
	}
}

const privateKey = "mayfly"

// privateState is the framework's private state, whose type it does not export.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadPrivate reads both parts of the private state from one JSON object.
func (in *Instance[M, P]) loadPrivate(ctx context.Context, from privateState) (found bool) {
	saved, problems := from.GetKey(ctx, privateKey)
	in.Diags.Append(problems...)
	if saved != nil && (json.Unmarshal(saved, &in.Private) != nil || json.Unmarshal(saved, &in.Own) != nil) {
		in.Diags.AddError("Cannot read this resource's private state", "It is damaged.\n\nRemove the resource from state and import it again.")
	}
	return saved != nil
}

func (in *Instance[M, P]) savePrivate(ctx context.Context, to privateState) {
	// Both parts are plain data, so none of this can fail.
	members := map[string]json.RawMessage{}
	shared, _ := json.Marshal(in.Private)
	own, _ := json.Marshal(in.Own)
	_, _ = json.Unmarshal(shared, &members), json.Unmarshal(own, &members)
	saved, _ := json.Marshal(members)
	in.Diags.Append(to.SetKey(ctx, privateKey, saved)...)
}
