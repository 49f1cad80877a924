package sink

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

func (r *parameter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	config, plan, state := get[parameterModel](ctx, req.Config, diags), get[parameterModel](ctx, req.Plan, diags), get[parameterModel](ctx, req.State, diags)
	mem := recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if err := r.update(call.For(ctx, "update parameter", state.Name.ValueString()), config, plan, state, &mem); err != nil {
		// The response still holds the prior state, so nothing is recorded.
		clients.Report(diags, err)
		return
	}
	mem.ChoseKey = !config.KeyID.IsNull()
	mem.Adopted = mem.Adopted && !plan.pins().set() && plan.Version.Equal(state.Version)
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *parameter) update(ctx context.Context, config, plan, state *parameterModel, mem *memory) error {
	client, err := r.inRegion(ctx, state.Region)
	if err != nil {
		return err
	}
	name, intent := state.Name.ValueString(), intentOf(state.pins(), plan.pins(), *mem)
	liveTags, err := tagsOf(ctx, client, name)
	switch gone := fault.Is(err, fault.NotFound); {
	case gone && intent.writes():
		// The mark in state, so that it holds even if this run is cut short.
		mem.Owner = cmp.Or(mem.Owner, rand.Text())
		return r.create(ctx, client, plan, config.Value.ValueString(), mem.Owner)
	case gone:
		return client.Fail(ctx, goneSincePlan())
	case err != nil:
		return err
	}

	tags := entries(plan.Tags)
	if liveTags[ownerTag] == "" && mem.Owner != "" && intent.writes() {
		// Its mark was stripped, or it was made anew by hand. What we write to is ours.
		tags[ownerTag] = mem.Owner
	}
	// Tags go first: unlike a put under a new pin, they are harmless to repeat.
	if err := retag(ctx, client, name, changes(liveTags, entries(state.Tags), tags)); err != nil {
		return err
	}
	if !plan.Version.IsUnknown() {
		return nil
	}
	version, err := putIfNeeded(ctx, client, intent, config, plan, state, mem)
	plan.Version = types.Int64Value(version)
	return err
}

// putIfNeeded compares again, and returns the version that holds the plan.
func putIfNeeded(ctx context.Context, client *awsclient.Client, intent intent, config, plan, state *parameterModel, mem *memory) (int64, error) {
	name, value, want := state.Name.ValueString(), config.Value.ValueString(), plan.settings()
	if intent != write {
		live, err := readSince(ctx, client, name, state.Version.ValueInt64(), true)
		if err != nil {
			return 0, err
		}
		if intent != track {
			if live.Version < state.Version.ValueInt64() {
				return 0, client.Fail(ctx, &fault.Error{
					Cause: "SSM still gives an older version than the one last written, and sending its value back would undo that write.",
					Fix:   "Plan and apply again.",
				})
			}
			// SSM needs a value with every put, and a pinned one must not change.
			value = live.Value
		}
		have := state.settings()
		if state.isBehind(live) {
			described, err := describeSince(ctx, client, name, live.Version)
			if err != nil {
				return 0, err
			}
			have, mem.Stale = described.ParameterSettings, true
			if config.KeyID.IsNull() && !mem.ChoseKey {
				want.KeyID = keyFor(want.Type, have.KeyID)
			}
			if config.Tier.IsNull() {
				want.Tier = have.Tier
			}
		}
		if value == live.Value && satisfies(have, want) {
			return live.Version, nil
		}
	}
	written, err := client.OverwriteParameter(ctx, name, value, want)
	return written.Version, err
}

func retag(ctx context.Context, client *awsclient.Client, name string, changed map[string]*string) error {
	set := map[string]string{}
	var remove []string
	for key, value := range changed {
		if value == nil {
			remove = append(remove, key)
		} else {
			set[key] = *value
		}
	}
	return client.TagParameter(ctx, name, set, remove)
}
