package cognito

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-mayfly/internal/managed"
)

// privateState is what Cognito cannot tell about a client.
type privateState struct {
	Origin origin    `json:"-"` // has a key of its own
	Move   moveStage `json:"move,omitempty"`
	// ExposedID is the oldest secret of an exposed client, from when Cognito publishes the secret and so no longer shows it.
	ExposedID string `json:"exposed_id,omitempty"`
	// NewPin is the pin of a failed update whose value was known to be new, so that the next run can finish the rotation.
	NewPin string `json:"new_pin,omitempty"`
}

// origin says where a client's secret came from, which decides whether a change of arguments needs a new client.
type origin string

const (
	public    origin = "public"    // it has no secret
	generated origin = "generated" // generate_secret asked for it
	supplied  origin = "supplied"  // client_secret_wo gave it
	found     origin = "found"     // it came with an import or a move
	unchecked origin = "unchecked" // it was imported or moved, and may or may not have one
)

// moveStage is "" once a move is over. Until then, a client that cannot be found is an error and is not made anew.
type moveStage string

const (
	moveUnseen   moveStage = "unseen"   // no refresh has found the client yet
	moveSeen     moveStage = "seen"     // this run's refresh has, so the move ends with this run
	moveUpdating moveStage = "updating" // that run's update failed, so the move ends with one that succeeds
)

// originKey is in released state, so it never changes.
const originKey = "secret_origin"

func loadPrivate(ctx context.Context, from managed.PrivateState, state *model, diags *diag.Diagnostics) (private privateState) {
	managed.LoadPrivate(ctx, from, diags, &private)
	if encoded, _ := from.GetKey(ctx, originKey); json.Unmarshal(encoded, &private.Origin) != nil {
		private.Origin = state.asksFor()
	}
	return private
}

func (p privateState) save(ctx context.Context, to managed.PrivateState, diags *diag.Diagnostics) {
	managed.SavePrivate(ctx, to, diags, p)
	diags.Append(to.SetKey(ctx, originKey, []byte(`"`+p.Origin+`"`))...)
}
