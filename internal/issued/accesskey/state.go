package accesskey

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/managed"
)

// privateState is the resource's marks, what a move brought along, and what a refresh found that the next apply must act on.
type privateState struct {
	ownership

	// Moved holds from a `moved` block until an apply has found the key and stored it.
	Moved   bool        `json:"moved,omitempty"`
	Carried *carriedKey `json:"carried,omitempty"`
	// ExposedID is the key whose secret was in state before the move.
	ExposedID string `json:"exposed_id,omitempty"`

	// Unstored says that the secret holds no key of the user.
	Unstored bool `json:"unstored,omitempty"`
	// Incomplete says that the secret lacks a field that can be derived again.
	Incomplete bool `json:"incomplete,omitempty"`
	// Rotated says that the secret holds a key that no apply has recorded, as
	// after a run that was killed. It stands for the rotation that is due:
	// another would delete the key that the secret's readers still use.
	Rotated bool `json:"rotated,omitempty"`
	// Due and OverlapDue are the `rotate_after` and the `overlap` that have run out.
	Due        managed.Due `json:"due,omitempty"`
	OverlapDue managed.Due `json:"overlap_due,omitempty"`
}

func (p privateState) needsApply() bool {
	return p.Unstored || p.Incomplete || p.Rotated
}

// noteWhatIsDue is for a refresh, so that a plan never reads the clock.
func (p *privateState) noteWhatIsDue(m *model, now time.Time) {
	p.Due, p.OverlapDue = m.DueAt(now), ""
	if !m.PreviousID.IsNull() {
		p.OverlapDue = managed.Age{ChangedAt: m.ChangedAt, RotateAfter: m.Overlap}.DueAt(now)
	}
}

func loadPrivate(ctx context.Context, from managed.PrivateState, diags *diag.Diagnostics) (private privateState) {
	managed.LoadPrivate(ctx, from, diags, &private)
	return private
}

// save records the state, with the identity and the private state that go with it.
func save(
	ctx context.Context, m *model, private privateState, state *tfsdk.State, id *tfsdk.ResourceIdentity, to managed.PrivateState,
) (diags diag.Diagnostics) {
	m.Carrying, m.Exposed = types.BoolValue(private.Carried != nil), types.BoolValue(m.Exposed.ValueBool())
	if m.Owner = types.StringNull(); private.Owner != "" {
		// Terraform gives the delete of a tainted resource no private state, so an attribute repeats the marks.
		encoded, _ := json.Marshal(private.ownership) // It is plain data.
		m.Owner = types.StringValue(string(encoded))
	}
	managed.SavePrivate(ctx, to, &diags, private)
	diags.Append(state.Set(ctx, m)...)
	diags.Append(id.Set(ctx, identity{m.User, m.ID})...)
	return diags
}

// follow brings the keys in state up to date with the user's keys and with the
// ID that the secret holds. It reports whether that ID is new to the state.
func (m *model) follow(keys keyList, heldID string, now time.Time) (rotated bool) {
	id, previous := m.ID.ValueString(), m.PreviousID.ValueString()
	if held, exists := keys.find(heldID); exists && heldID != id {
		if !m.isJustImported() {
			rotated = heldID != previous
			m.Changed(m.cameIntoUse(held, now))
		}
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

// noteExposure ends the exposure once the user no longer has the moved key.
func (m *model) noteExposure(keys keyList, private privateState) {
	m.Exposed = types.BoolValue(keys.has(private.ExposedID))
}

// cameIntoUse dates a key that was put in the secret elsewhere. A roll-back leaves no date, so it counts from now.
func (m *model) cameIntoUse(k key, now time.Time) time.Time {
	if changed, err := time.Parse(time.RFC3339, m.ChangedAt.ValueString()); err == nil && k.created.After(changed) {
		return k.created
	}
	return now
}

func (m *model) setCurrent(k key) {
	m.ID, m.Status, m.CreateDate = types.StringValue(k.id), types.StringValue(k.status), types.StringValue(timestamp(k.created))
}
