package sink

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

func (r *kubernetesSecret) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	if !hasMetadata(ctx, req.Config) {
		replaceIf(!req.State.Raw.IsNull(), path.Root("metadata"), resp)
		return
	}
	diags := &resp.Diagnostics
	config, plan, state := get[secretModel](ctx, req.Config, diags), get[secretModel](ctx, req.Plan, diags), get[secretModel](ctx, req.State, diags)
	mem := recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if state != nil {
		if plan.planReplacement(config, state, resp); len(resp.RequiresReplace) == 0 {
			r.planUpdate(ctx, config, plan, state, mem, !req.Plan.Raw.Equal(req.State.Raw), resp)
		}
	}
	if meta := plan.meta(); !meta.Name.IsUnknown() && !meta.Namespace.IsUnknown() {
		plan.ID = types.StringValue(meta.Namespace.ValueString() + "/" + meta.Name.ValueString())
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// planReplacement covers the fields that the cluster will not change in place.
func (m *secretModel) planReplacement(config, state *secretModel, resp *resource.ModifyPlanResponse) {
	meta, prior := m.meta(), state.meta()
	if config.meta().Name.IsNull() {
		// An imported Secret keeps a name that fits the prefix.
		fits := prior.GenerateName.IsNull() && !meta.GenerateName.IsUnknown() &&
			strings.HasPrefix(prior.Name.ValueString(), namePrefix(meta.GenerateName.ValueString()))
		if fits || meta.GenerateName.Equal(prior.GenerateName) {
			meta.Name = prior.Name
		}
	}
	replaceIf(!meta.Name.Equal(prior.Name), metadataPath("name"), resp)
	replaceIf(!meta.Namespace.Equal(prior.Namespace), metadataPath("namespace"), resp)
	replaceIf(!m.Type.Equal(state.Type), path.Root("type"), resp)
	replaceIf(state.Immutable.ValueBool() && !m.Immutable.ValueBool(), path.Root("immutable"), resp)
}

func (r *kubernetesSecret) planUpdate(ctx context.Context, config, plan, state *secretModel, mem memory, updating bool, resp *resource.ModifyPlanResponse) {
	diags, id := &resp.Diagnostics, state.ID.ValueString()
	declared := contentOf(config.Data, config.BinaryData, diags)
	readLive, fromRefresh := secretReadings.take(r.clients, id, func() (*kube.Secret, error) {
		return r.readOurs(call.For(ctx, "read Secret", id), state, mem)
	})
	ctx = call.For(ctx, "plan Secret", id)

	switch intent := intentOf(state.pins(), plan.pins(), mem); {
	case !declared.keysKnown:
	case intent == track:
		// Which keys are ours is recorded only by an update.
		updating = updating || !slices.Equal(declared.keys(), mem.ownedKeys())
	case intent == hold && !slices.Equal(declared.keys(), mem.Keys):
		clients.Report(diags, call.Fail(ctx, "", &fault.Error{
			Cause: "Its keys have changed, but it is pinned and its pin has not: " +
				listKeys(slices.Concat(without(declared.keys(), mem.Keys), without(mem.Keys, declared.keys()))) + ".",
			Fix: "Change `data_wo_revision` or `binary_data_wo_revision`. That writes every value anew.",
		}))
	}

	denied := false
	outlook := comparison{
		object: fmt.Sprintf("Secret %q", id), prior: state.pins(), planned: plan.pins(), mem: mem, valueKnown: declared.known,
		look: func() (finding, error) {
			live, err := readLive()
			if denied = fault.Is(err, fault.Denied); err != nil {
				return finding{}, err
			}
			return finding{listKeys(slices.Sorted(maps.Keys(declared.differences(live, mem)))), state.isBehind(live)}, nil
		},
	}.outlook(diags)

	plan.Revision, plan.meta().UID = state.Revision, state.meta().UID
	if outlook.mayWrite(updating) {
		// The UID too, because an update makes a Secret anew if it has gone.
		plan.Revision, plan.meta().UID = types.StringUnknown(), types.StringUnknown()
	}
	if !state.Immutable.ValueBool() {
		return
	}
	if denied {
		clients.Report(diags, call.Fail(ctx, "", &fault.Error{
			Cause: "It is immutable, and this plan may not read it, so whether to replace it cannot be decided.",
			Fix:   "Grant the planning user the verb \"get\" on it, or pin it with `data_wo_revision`.",
		}))
	}
	// Terraform plans again during apply, with no refresh, and fails obscurely
	// if a planned update has become a replacement. Update explains it better.
	maybeApplying := !fromRefresh && (updating || mem.Stale) && declared.known && !plan.pins().set()
	replaceIf(outlook == changed && !maybeApplying, path.Root("revision"), resp)
}
