package sink

import (
	"cmp"
	"context"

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
