package sink

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

var secretDescriptions handoff[awsclient.SecretDescription]

// describe waits out an answer that does not yet know the version in state,
// which a tracking sink would take for drift.
func (r *secretVersion) describe(ctx context.Context, m *versionModel) (awsclient.SecretDescription, error) {
	client, err := r.inRegion(ctx, m.Region)
	if err != nil {
		return awsclient.SecretDescription{}, err
	}
	written := m.VersionID.ValueString()
	return call.Until(ctx, call.Lag, func() (awsclient.SecretDescription, error) {
		// By ARN where it is known: a new secret of the same name is not this one.
		return client.DescribeSecret(ctx, cmp.Or(m.ARN.ValueString(), m.SecretID.ValueString()))
	}, func(live awsclient.SecretDescription, err error) bool {
		return caughtUp(written == "" || m.pins().set() || slices.Contains(live.Labelled, written), err)
	})
}

// isCurrent reports whether AWSCURRENT holds the configured value.
func (r *secretVersion) isCurrent(ctx context.Context, live awsclient.SecretDescription, region types.String, config *versionModel) (bool, error) {
	client, err := r.inRegion(ctx, region)
	if err != nil {
		return false, err
	}
	if live.Rotates && !config.pins().set() {
		return false, client.Fail(ctx, &fault.Error{
			Cause: "The secret has automatic rotation on, and tracking would undo each rotation.",
			Fix:   "Pin the value with `secret_string_wo_version` or `secret_binary_wo_version`, so that it is written once.",
		})
	}
	if live.CurrentID == "" {
		return false, nil
	}
	current, err := call.Until(ctx, call.Lag, func() (awsclient.SecretVersion, error) {
		return client.GetSecret(ctx, live.ARN, live.CurrentID, "")
	}, call.Found)
	want := config.value()
	return current.Binary == want.Binary && bytes.Equal(current.Bytes, want.Bytes), err
}

func (r *secretVersion) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := get[versionModel](ctx, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	live, err := r.describe(call.For(ctx, "read secret", state.SecretID.ValueString()), state)
	secretDescriptions.put(r.clients, state.ARN.ValueString(), live, err)
	if refreshed(ctx, err, resp) && !state.pins().set() && live.CurrentID != "" {
		state.setVersion(live.CurrentID)
		resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	}
}

func (r *secretVersion) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	config, plan, state := get[versionModel](ctx, req.Config, diags), get[versionModel](ctx, req.Plan, diags), get[versionModel](ctx, req.State, diags)
	mem := recall(ctx, req.Private, diags)
	if diags.HasError() || plan == nil {
		return
	}
	secretID := plan.SecretID.ValueString()
	ctx = call.For(ctx, "plan a value for secret", secretID)
	var priorRegion types.String
	if state != nil {
		priorRegion = state.Region
	}
	if plan.Region = config.Region; config.Region.IsNull() && plan.SecretID.IsUnknown() {
		plan.Region = types.StringUnknown()
	} else {
		plan.Region = r.planRegion(ctx, config.Region, awsclient.RegionOf(secretID), priorRegion, diags)
	}

	// Naming another secret is an update too. A replacement would write a pinned
	// value anew even if an unknown secret_id turned out to be the same secret.
	if state != nil && plan.namesSecretOf(state) {
		r.planUpdate(ctx, config, plan, state, mem, !req.Plan.Raw.Equal(req.State.Raw), diags)
	} else {
		plan.ID, plan.ARN, plan.VersionID = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// namesSecretOf accepts any spelling of the secret's ID.
func (m *versionModel) namesSecretOf(state *versionModel) bool {
	return m.Region.Equal(state.Region) &&
		(m.SecretID.Equal(state.SecretID) || slices.Contains(awsclient.SecretIDs(state.ARN.ValueString()), m.SecretID.ValueString()))
}

func (r *secretVersion) planUpdate(ctx context.Context, config, plan, state *versionModel, mem memory, updating bool, diags *diag.Diagnostics) {
	describe, _ := secretDescriptions.take(r.clients, state.ARN.ValueString(), func() (awsclient.SecretDescription, error) {
		return r.describe(ctx, state)
	})
	outlook := comparison{
		object: "secret " + plan.SecretID.String(), prior: state.pins(), planned: plan.pins(), mem: mem, valueKnown: config.valueKnown(),
		look: func() (finding, error) {
			live, err := describe()
			if err != nil {
				return finding{}, err
			}
			current, err := r.isCurrent(ctx, live, state.Region, config)
			return finding{valueDiffers(!current), live.CurrentID != state.VersionID.ValueString()}, err
		},
	}.outlook(diags)

	plan.ARN = state.ARN
	plan.setVersion(state.VersionID.ValueString())
	if outlook.mayWrite(updating) {
		plan.ID, plan.VersionID = types.StringUnknown(), types.StringUnknown()
	}
}
