package accesskey

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
)

// privateState is what a refresh found that the next apply must act on, and the owner mark.
type privateState struct {
	// Owner is random, and tells this resource from its successor.
	Owner string `json:"owner,omitempty"`
	// Unstored says that the secret holds no key of the user.
	Unstored bool `json:"unstored,omitempty"`
	// Incomplete says that the secret lacks a field that can be derived again.
	Incomplete bool `json:"incomplete,omitempty"`
	// Rotated says that the secret holds a key that no apply has recorded, as
	// after a run that was killed. It stands for the rotation that is due:
	// another would delete the key that the secret's readers still use.
	Rotated bool `json:"rotated,omitempty"`
}

func (p privateState) needsApply() bool {
	return p.Unstored || p.Incomplete || p.Rotated
}

const privateKey = "mayfly"

// privateData is the framework's private state, whose type it does not export.
type privateData interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadPrivate(ctx context.Context, from privateData, diags *diag.Diagnostics) (private privateState) {
	saved, problems := from.GetKey(ctx, privateKey)
	diags.Append(problems...)
	if saved != nil && json.Unmarshal(saved, &private) != nil {
		diags.AddError("Cannot read this resource's private state", "It is damaged.\n\nRemove the resource from state. The next apply adopts the key that the secret holds.")
	}
	return private
}

// save records the state, with the identity and the private state that go with it.
func save(ctx context.Context, m *model, private privateState, state *tfsdk.State, id *tfsdk.ResourceIdentity, to privateData) (diags diag.Diagnostics) {
	saved, _ := json.Marshal(private) // Strings and booleans cannot fail.
	diags.Append(to.SetKey(ctx, privateKey, saved)...)
	diags.Append(state.Set(ctx, m)...)
	diags.Append(id.Set(ctx, identity{m.User, m.ID})...)
	return diags
}

// region is "" for the provider's.
func (m *model) region() string {
	return cmp.Or(m.Region.ValueString(), awsclient.RegionOf(m.SecretID.ValueString()))
}

func (m *model) storesLike(other *model) bool {
	return m.SecretID.Equal(other.SecretID) && m.Region.Equal(other.Region) && m.Keys.Equal(other.Keys)
}

// follow brings the keys in state up to date with the user's keys and with the
// ID that the secret holds. It reports whether that ID is new to the state.
func (m *model) follow(keys keyList, heldID string) (rotated bool) {
	id, previous := m.ID.ValueString(), m.PreviousID.ValueString()
	if keys.has(heldID) && heldID != id {
		rotated = id != "" && heldID != previous && !m.SecretID.IsNull()
		if keys.has(id) || previous == heldID {
			previous = id
		}
		id = heldID
	}
	if m.PreviousID = types.StringNull(); keys.has(previous) {
		m.PreviousID = types.StringValue(previous)
	}
	if current, exists := keys.find(id); exists {
		m.setCurrent(current)
	}
	return rotated
}

func (m *model) setCurrent(k key) {
	m.ID, m.Status, m.CreateDate = types.StringValue(k.id), types.StringValue(k.status), types.StringValue(timestamp(k.created))
}
