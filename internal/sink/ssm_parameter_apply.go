package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

// created holds the parameters that this process has created or taken over.
// A read of the owner tag can lag; this cannot.
var created sync.Map

func (r *parameter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, plan := get[parameterModel](ctx, req.Config, diags), get[parameterModel](ctx, req.Plan, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(call.AfterWrites(ctx), "create parameter", plan.Name.ValueString())
	client, err := r.inRegion(ctx, plan.Region)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	plan.Region = types.StringValue(client.Region())
	mem := memory{Owner: rand.Text(), ChoseKey: !config.KeyID.IsNull()}
	if err := r.create(ctx, client, plan, config.Value.ValueString(), mem.Owner); err != nil {
		clients.Report(diags, err)
		return
	}
	created.Store(handoffKey{r.clients, plan.readingID()}, true)

	// An error now would taint the parameter, and replacing it would rotate a pinned value.
	arn, err := arnOf(ctx, client, plan)
	plan.ARN = stringOrNull(arn)
	if err != nil {
		diags.AddWarning(fmt.Sprintf("Parameter %s was written, but its ARN is null until a refresh can read it", plan.Name), fault.From(err).Detail())
	}
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
}

// arnOf also waits until the new version can be read.
func arnOf(ctx context.Context, client *awsclient.Client, m *parameterModel) (string, error) {
	live, err := readSince(ctx, client, m.Name.ValueString(), m.Version.ValueInt64(), false)
	if fault.Is(err, fault.Denied) {
		described, err := describeSince(ctx, client, m.Name.ValueString(), m.Version.ValueInt64())
		return described.ARN, err
	}
	return live.ARN, err
}

// create makes the parameter, or takes over the one in its way if that is
// allowed. It fills in whatever the plan left unknown, but for the ARN.
func (r *parameter) create(ctx context.Context, client *awsclient.Client, plan *parameterModel, value, owner string) error {
	tags := entries(plan.Tags)
	tags[ownerTag] = owner
	settings := plan.settings()
	// A name stays taken for a while after a delete, with nothing there to read.
	written, err := call.Until(ctx, r.clients.Policy().Timeout, func() (awsclient.Written, error) {
		written, err := client.CreateParameter(ctx, plan.Name.ValueString(), value, settings, tags)
		if fault.HasCode(err, "ParameterAlreadyExists") {
			return takeOverParameter(ctx, client, plan, value, &settings, tags)
		}
		return written, err
	}, call.Found)
	if err != nil {
		return err
	}
	if plan.KeyID.IsUnknown() {
		plan.KeyID = stringOrNull(keyFor(settings.Type, settings.KeyID))
	}
	if plan.Tier.IsUnknown() {
		plan.Tier = types.StringValue(cmp.Or(written.Tier, standardTier))
	}
	plan.Version = types.Int64Value(written.Version)
	return nil
}

// takeOverParameter adopts a parameter that already has the value, or any if
// overwrite is set. A key or tier that settings lacks becomes the live one.
func takeOverParameter(ctx context.Context, client *awsclient.Client, plan *parameterModel, value string, settings *awsclient.ParameterSettings, tags map[string]string) (awsclient.Written, error) {
	name := plan.Name.ValueString()
	liveTags, err := client.ParameterTags(ctx, name)
	if err != nil {
		return awsclient.Written{}, err
	}
	described, err := client.DescribeParameter(ctx, name)
	if err != nil {
		return awsclient.Written{}, err
	}
	// Our own mark means that our own request was resent.
	identical := liveTags[ownerTag] == tags[ownerTag]
	if !identical {
		live, err := readSince(ctx, client, name, described.Version, true)
		if err != nil && (!plan.Overwrite.ValueBool() || !fault.Is(err, fault.Denied)) {
			return awsclient.Written{}, err
		}
		identical = err == nil && live.Value == value && live.Type == settings.Type
	}
	if !identical && !plan.Overwrite.ValueBool() {
		return awsclient.Written{}, client.Fail(ctx, refuseTakeOver(name))
	}

	settings.KeyID = keyFor(settings.Type, cmp.Or(settings.KeyID, described.KeyID))
	settings.Tier = cmp.Or(settings.Tier, described.Tier)
	written := awsclient.Written{Version: described.Version, Tier: described.Tier}
	if !identical || !satisfies(described.ParameterSettings, *settings) {
		if written, err = client.OverwriteParameter(ctx, name, value, *settings); err != nil {
			return written, err
		}
	}
	return written, retag(ctx, client, name, changes(liveTags, nil, tags))
}

// satisfies reports whether a parameter with the live settings has the wanted ones.
func satisfies(live, want awsclient.ParameterSettings) bool {
	var have, wanted parameterModel
	wanted.setSettings(want)
	have.Tier = wanted.Tier
	have.setSettings(live)
	return have.sameSettings(&wanted)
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
		return client.Fail(ctx, errGone())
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

func (r *parameter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, mem := get[parameterModel](ctx, req.State, diags), recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "delete parameter", state.Name.ValueString())
	if ours, err := r.deleteOurs(ctx, state, mem); err == nil && !ours {
		warnLeftAlone(ctx, diags)
	} else if !fault.Is(err, fault.NotFound) {
		clients.Report(diags, err)
	}
}

func (r *parameter) deleteOurs(ctx context.Context, state *parameterModel, mem memory) (ours bool, err error) {
	if _, succeeded := created.Load(handoffKey{r.clients, state.readingID()}); succeeded {
		return false, nil
	}
	client, err := r.inRegion(ctx, state.Region)
	if err != nil {
		return false, err
	}
	name := state.Name.ValueString()
	marked := func(tags map[string]string, err error) bool { return err != nil || mem.owns(tags[ownerTag]) }
	tags, err := call.Until(ctx, call.Lag, func() (map[string]string, error) { return client.ParameterTags(ctx, name) }, marked)
	if err != nil || !marked(tags, nil) {
		return false, err
	}
	return true, client.DeleteParameter(ctx, name)
}
