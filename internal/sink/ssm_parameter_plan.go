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

var parameterReadings handoff[awsclient.Parameter]

// readSince reads the parameter, waiting out an answer older than the given version.
func readSince(ctx context.Context, client *awsclient.Client, name string, version int64, decrypt bool) (awsclient.Parameter, error) {
	return call.Until(ctx, call.Lag, func() (awsclient.Parameter, error) {
		return client.GetParameter(ctx, name, decrypt)
	}, func(live awsclient.Parameter, err error) bool { return caughtUp(live.Version >= version, err) })
}

func describeSince(ctx context.Context, client *awsclient.Client, name string, version int64) (awsclient.ParameterDescription, error) {
	return call.Until(ctx, call.Lag, func() (awsclient.ParameterDescription, error) {
		return client.DescribeParameter(ctx, name)
	}, func(live awsclient.ParameterDescription, err error) bool {
		return caughtUp(live.Version >= version, err)
	})
}

func tagsOf(ctx context.Context, client *awsclient.Client, name string) (map[string]string, error) {
	return call.Until(ctx, call.Lag, func() (map[string]string, error) { return client.ParameterTags(ctx, name) }, call.Found)
}

func (r *parameter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	state, mem := get[parameterModel](ctx, req.State, diags), recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if !refreshed(ctx, r.refresh(call.For(ctx, "read parameter", state.Name.ValueString()), state, mem), resp) {
		return
	}
	mem.Stale = false
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, state)...)
}

func (r *parameter) refresh(ctx context.Context, state *parameterModel, mem memory) error {
	client, err := r.inRegion(ctx, state.Region)
	if err != nil {
		return err
	}
	name, version, tracking := state.Name.ValueString(), state.Version.ValueInt64(), !state.pins().set()
	live, err := readSince(ctx, client, name, version, tracking)
	if tracking {
		parameterReadings.put(r.clients, state.readingID(), live, err)
	}
	// A pinned sink needs no right to read: the description will do.
	if err != nil && (tracking || !fault.Is(err, fault.Denied)) {
		return err
	}
	// Every change of a setting makes a version, and descriptions are rationed.
	if err != nil || state.isBehind(live) || mem.Stale {
		described, err := describeSince(ctx, client, name, cmp.Or(live.Version, version))
		if err != nil {
			return unlessSeen(err, live)
		}
		state.setSettings(described.ParameterSettings)
		state.Version, live.ARN = types.Int64Value(described.Version), cmp.Or(live.ARN, described.ARN)
	}
	state.ARN = stringOrNull(cmp.Or(live.ARN, state.ARN.ValueString()))

	if len(state.Tags.Elements()) > 0 {
		tags, err := tagsOf(ctx, client, name)
		if err != nil {
			return unlessSeen(err, live)
		}
		state.Tags = refreshDeclared(state.Tags, tags)
	}
	return nil
}

// unlessSeen keeps a lagging "not found" from dropping a parameter that was just read.
func unlessSeen(err error, seen awsclient.Parameter) error {
	if fault.Is(err, fault.NotFound) && seen.Version > 0 {
		return nil
	}
	return err
}

// isBehind also looks at the type, since a parameter made anew can have the same version.
func (m *parameterModel) isBehind(live awsclient.Parameter) bool {
	return live.Version != m.Version.ValueInt64() || live.Type != m.Type.ValueString()
}

func (m *parameterModel) readingID() string {
	return m.Region.ValueString() + " " + m.Name.ValueString()
}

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
		replaceIf(state.Tier.ValueString() == advancedTier && plan.Tier.ValueString() == standardTier, path.Root("tier"), resp)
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
