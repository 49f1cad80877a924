package cognito

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/managed"
)

// ImportState records only which client it is. The read that follows fills in the rest.
func (*poolClient) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	both, region, hasRegion := strings.Cut(req.ID, "@")
	poolID, clientID, _ := strings.Cut(both, "/")
	id := identity{PoolID: types.StringValue(poolID), ID: types.StringValue(clientID)}
	if req.ID == "" && req.Identity != nil {
		diags.Append(req.Identity.Get(ctx, &id)...)
	}
	if id.PoolID.ValueString() == "" || id.ID.ValueString() == "" || strings.Contains(clientID, "/") || (hasRegion && region == "") {
		diags.AddError("Cannot import the app client",
			"It takes the IDs of the pool and of the client, as in \"eu-west-1_AbCdEf123/1example23456789\", or an `identity` with "+
				"`user_pool_id` and `id`.")
		return
	}
	diags.Append(resp.State.SetAttribute(ctx, path.Root("user_pool_id"), id.PoolID)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("id"), id.ID)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("region"), managed.StringOrNull(region))...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("keep_previous"), true)...)
	diags.Append(resp.Identity.Set(ctx, id)...)
	privateState{Origin: unchecked}.save(ctx, resp.Private, diags)
}

const peerType = "aws_cognito_user_pool_client"

func (*poolClient) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: moveFromPeer}}
}

// moveFromPeer keeps each attribute that both schemas have. client_secret is not one.
func moveFromPeer(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	if !managed.IsMoveFrom(req, "mayfly_cognito_user_pool_client", peerType) {
		return
	}
	var (
		moved model
		peer  struct {
			Secret string `json:"client_secret"`
		}
	)
	state := resp.TargetState
	var err error
	state.Raw, err = req.SourceRawState.UnmarshalWithOpts(state.Schema.Type().TerraformType(ctx),
		tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
	// These errors could quote the state, and so the secret.
	if err != nil || json.Unmarshal(req.SourceRawState.JSON, &peer) != nil || state.Get(ctx, &moved).HasError() ||
		moved.ID.ValueString() == "" || moved.PoolID.ValueString() == "" || moved.Name.IsNull() {
		managed.CannotMove(&resp.Diagnostics, peerType)
		return
	}

	moved.KeepPrevious, moved.Exposed = types.BoolValue(true), types.BoolValue(peer.Secret != "")
	// State has an empty list for a block that is left out, where a plan has null.
	for _, block := range []*types.List{&moved.Analytics, &moved.Rotation, &moved.Units} {
		*block = membersOf(*block).as(*block)
	}
	moved.save(ctx, &resp.TargetState, resp.TargetIdentity, &resp.Diagnostics)

	// The peer leaves generate_secret null in a client that it has imported.
	has := moved.asksFor()
	if moved.Generate.IsNull() {
		if has = unchecked; peer.Secret != "" {
			has = found
		}
	}
	privateState{Origin: has, Move: moveUnseen}.save(ctx, resp.TargetPrivate, &resp.Diagnostics)
}
