package sink

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/stateformat"
)

// Private is the life cycle's part of a sink's private state. Except for Carried, it holds
// names and random marks only. Released state has these JSON names, so they never change.
type Private struct {
	// Mark is the random text that the sink puts on its object. Each create makes
	// a new one, so a successor under the same name is told from its predecessor.
	Mark string `json:"owner,omitempty"`
	// ObjectID tells the object from a later one of the same name, in the store's own
	// terms. It stands in for the mark on an object that lacks one, and for a guest.
	ObjectID string `json:"origin,omitempty"`
	// Guest says that the sink has kept another resource's value, and left that resource's mark in place.
	Guest bool `json:"guest,omitempty"`

	// Adopted holds from an import or a move until the first pin.
	Adopted bool `json:"adopted,omitempty"`
	Move    Move `json:"move,omitzero"`
	// Carried has the attributes of the generator that the sink was moved from. It holds secrets: never format it.
	Carried map[string]string `json:"carried,omitempty"`
	stateformat.ExposedKeys
	// Stale says that the last refresh could not read the object.
	Stale bool `json:"stale,omitempty"`

	stateformat.OwnedKeys
	// Missing are those of Keys that the object lacked when it was last read.
	Missing []string `json:"missing,omitempty"`
	// Unchecked says that the version in Seen could not be read, so Missing may be out of date.
	Unchecked bool `json:"unchecked,omitempty"`

	// Seen is the latest version that `changed_at` and `number` account for.
	Seen string      `json:"seen,omitempty"`
	Due  managed.Due `json:"due,omitempty"`
	// Unreceived says that the sink has had a receipt, and that the last refresh found none for its number.
	Unreceived bool `json:"unreceived,omitempty"`

	Plan planNotes `json:"plan,omitzero"`
}

// planNotes pass from a plan to the update that follows it. Terraform plans
// again during apply, so they come from a configuration that is wholly known.
type planNotes struct {
	MayChange MayChange `json:"may_change,omitempty"`
	// NeedsReplacement says that the plan shows an update where only a replacement will do.
	NeedsReplacement bool `json:"needs_replacement,omitempty"`
	// Null and Keys say what content the plan was given. An update is given the whole
	// configuration, so whatever more it has is what ignore_changes hides.
	Null bool     `json:"null,omitempty"`
	Keys []string `json:"keys,omitempty"`
}

func (p Private) ownedKeys() []string {
	return p.All()
}

// fillOwner copies the mark to the `owner` attribute, if there is one and it is
// not set. Terraform withholds private state when it replaces a tainted
// resource, and that delete must still know its own object.
func (p Private) fillOwner(owner *types.String) {
	if owner != nil && owner.ValueString() == "" {
		*owner = types.StringValue(strings.TrimSpace(p.Mark + " " + p.ObjectID))
	}
}

func (in *Instance[M, P]) loadPrivate(ctx context.Context, from managed.PrivateState) (found bool) {
	return managed.LoadPrivate(ctx, from, in.Diags, &in.Private, &in.Own)
}

func (in *Instance[M, P]) savePrivate(ctx context.Context, to managed.PrivateState) {
	managed.SavePrivate(ctx, to, in.Diags, in.Private, in.Own)
}
