package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

func adoptedParameter(name, region string) *parameterModel {
	return &parameterModel{
		ID: types.StringValue(name), Name: types.StringValue(name), Region: types.StringValue(region), Tags: types.MapNull(types.StringType),
	}
}

func (r *parameter) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	state, mem, err := r.lookUp(call.For(ctx, "import parameter", req.ID), req.ID)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, state)...)
}

func (r *parameter) lookUp(ctx context.Context, importID string) (*parameterModel, memory, error) {
	name, region := splitImportID(importID)
	if !validParameterName(name) {
		return nil, memory{}, call.Fail(ctx, "", &fault.Error{Cause: "That is not a parameter's name.", Fix: "Give it as /the/name or /the/name@region, not as an ARN."})
	}
	client, err := r.inRegion(ctx, region)
	if err != nil {
		return nil, memory{}, err
	}
	described, err := client.DescribeParameter(ctx, name)
	if err != nil {
		return nil, memory{}, err
	}
	tags, err := client.ParameterTags(ctx, name)
	state := adoptedParameter(name, client.Region())
	state.setSettings(described.ParameterSettings)
	state.ARN, state.Version = stringOrNull(described.ARN), types.Int64Value(described.Version)
	return state, memory{Owner: tags[ownerTag], Adopted: true}, err
}

// peerParameter is hashicorp/aws' state, less its value.
type peerParameter struct {
	Name           string            `json:"name"`
	ARN            string            `json:"arn"`
	Version        int64             `json:"version"`
	Type           string            `json:"type"`
	DataType       string            `json:"data_type"`
	Description    string            `json:"description"`
	AllowedPattern string            `json:"allowed_pattern"`
	KeyID          string            `json:"key_id"`
	Tier           string            `json:"tier"`
	Tags           map[string]string `json:"tags"`
	Overwrite      *bool             `json:"overwrite"`
}

func (*parameter) MoveState(context.Context) []resource.StateMover {
	return movedFrom([]string{"aws_ssm_parameter"}, func(peer peerParameter) (*parameterModel, memory, bool) {
		region := awsclient.RegionOf(peer.ARN)
		state := adoptedParameter(peer.Name, region)
		state.setSettings(awsclient.ParameterSettings{
			Type: peer.Type, DataType: peer.DataType, Description: peer.Description,
			AllowedPattern: peer.AllowedPattern, KeyID: peer.KeyID, Tier: peer.Tier,
		})
		state.ARN, state.Version = types.StringValue(peer.ARN), types.Int64Value(peer.Version)
		state.Tags, state.Overwrite = mapOrNull(peer.Tags), types.BoolPointerValue(peer.Overwrite)
		return state, memory{}, peer.Name != "" && region != ""
	})
}
