package sink

import (
	"cmp"
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

func (r *parameter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	config, plan, state := get[parameterModel](ctx, req.Config, diags), get[parameterModel](ctx, req.Plan, diags), get[parameterModel](ctx, req.State, diags)
	mem := recall(ctx, req.Private, diags)
	if diags.HasError() || plan == nil {
		return
	}
	ctx = call.For(ctx, "plan parameter", plan.Name.ValueString())
	plan.ID = plan.Name
	if state == nil {
		plan.Region = r.planRegion(ctx, config.Region, "", types.StringNull(), diags)
	} else {
		plan.Region = r.planRegion(ctx, config.Region, "", state.Region, diags)
		plan.planUnsetSettings(config, state, mem)
		replaceIf(!plan.Name.Equal(state.Name), path.Root("name"), resp)
		replaceIf(!plan.Region.Equal(state.Region), path.Root("region"), resp)
		replaceIf(!plan.DataType.Equal(state.DataType), path.Root("data_type"), resp)
		replaceIf(plan.Tier.ValueString() == standardTier && r.isAdvanced(ctx, state, diags), path.Root("tier"), resp)
		if len(resp.RequiresReplace) == 0 {
			updating := !req.Plan.Raw.Equal(req.State.Raw) || !plan.sameSettings(state)
			r.planUpdate(ctx, config, plan, state, mem, updating, diags)
		}
	}

	standard := cmp.Or(plan.Tier.ValueString(), standardTier) == standardTier && !config.Tier.IsUnknown()
	if standard && utf8.RuneCountInString(config.Value.ValueString()) > maxStandardLength {
		refuseValue(config, "exceeds the standard tier's limit of 4,096 characters.\n\nSet `tier = \"Advanced\"`, which AWS charges for.", diags)
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// isAdvanced has to ask SSM what Intelligent-Tiering has resolved to.
func (r *parameter) isAdvanced(ctx context.Context, state *parameterModel, diags *diag.Diagnostics) bool {
	if state.Tier.ValueString() != intelligentTier {
		return state.Tier.ValueString() == advancedTier
	}
	var live awsclient.ParameterDescription
	client, err := r.inRegion(ctx, state.Region)
	if err == nil {
		live, err = describeSince(ctx, client, state.Name.ValueString(), state.Version.ValueInt64())
	}
	if err != nil && !fault.Is(err, fault.NotFound) {
		reportUnread(err, diags)
	}
	return live.Tier == advancedTier
}

// planUnsetSettings keeps the live key and tier where the configuration has none.
func (m *parameterModel) planUnsetSettings(config, state *parameterModel, mem memory) {
	if config.Tier.IsNull() {
		m.Tier = state.Tier
	}
	if config.KeyID.IsNull() && !m.Type.IsUnknown() {
		kept := state.KeyID.ValueString()
		if mem.ChoseKey {
			kept = ""
		}
		m.KeyID = stringOrNull(keyFor(m.Type.ValueString(), kept))
	}
}

func (r *parameter) planUpdate(ctx context.Context, config, plan, state *parameterModel, mem memory, updating bool, diags *diag.Diagnostics) {
	name := state.Name.ValueString()
	readLive, _ := parameterReadings.take(r.clients, state.readingID(), func() (awsclient.Parameter, error) {
		ctx := call.For(ctx, "read parameter", name)
		client, err := r.inRegion(ctx, state.Region)
		if err != nil {
			return awsclient.Parameter{}, err
		}
		return readSince(ctx, client, name, state.Version.ValueInt64(), true)
	})
	outlook := comparison{
		object: fmt.Sprintf("parameter %q", name), prior: state.pins(), planned: plan.pins(), mem: mem, valueKnown: !config.Value.IsUnknown(),
		look: func() (finding, error) {
			live, err := readLive()
			return finding{valueDiffers(live.Value != config.Value.ValueString()), state.isBehind(live)}, err
		},
	}.outlook(diags)

	plan.ARN, plan.Version = state.ARN, state.Version
	if outlook.mayWrite(updating) || !plan.sameSettings(state) {
		plan.Version = types.Int64Unknown()
	}
}
