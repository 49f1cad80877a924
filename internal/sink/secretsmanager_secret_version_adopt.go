package sink

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

func (r *secretVersion) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	ctx = call.For(ctx, "import secret", req.ID)
	id, region := splitImportID(req.ID)
	// Whichever version the ID names, the resource takes over the current one.
	secretID, _, _ := strings.Cut(id, "|")
	state := &versionModel{SecretID: types.StringValue(secretID), Region: region}
	live, err := call.Until(ctx, call.Lag, func() (awsclient.SecretDescription, error) { return r.describe(ctx, state) },
		func(live awsclient.SecretDescription, err error) bool { return err != nil || live.CurrentID != "" })
	home := awsclient.RegionOf(live.ARN)
	if err == nil && live.CurrentID == "" {
		err = call.Fail(ctx, home, &fault.Error{Cause: "The secret has no value yet.", Fix: "Drop the import: creating the resource writes the first value."})
	}
	if err != nil {
		clients.Report(diags, err)
		return
	}
	state.ARN, state.Region = types.StringValue(live.ARN), types.StringValue(home)
	state.setVersion(live.CurrentID)
	memory{Adopted: true}.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, state)...)
}

// peerVersion is hashicorp/aws' state, less its value.
type peerVersion struct {
	SecretID  string `json:"secret_id"`
	ARN       string `json:"arn"`
	SecretARN string `json:"secret_arn"`
	VersionID string `json:"version_id"`
}

func (*secretVersion) MoveState(context.Context) []resource.StateMover {
	return movedFrom([]string{"aws_secretsmanager_secret_version"}, func(peer peerVersion) (*versionModel, memory, bool) {
		arn := cmp.Or(peer.SecretARN, peer.ARN)
		region := awsclient.RegionOf(arn)
		state := &versionModel{SecretID: types.StringValue(peer.SecretID), ARN: types.StringValue(arn), Region: types.StringValue(region)}
		state.setVersion(peer.VersionID)
		return state, memory{}, region != ""
	})
}
