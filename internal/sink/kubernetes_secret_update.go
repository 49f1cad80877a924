package sink

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

func (r *kubernetesSecret) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	config, plan, state := get[secretModel](ctx, req.Config, diags), get[secretModel](ctx, req.Plan, diags), get[secretModel](ctx, req.State, diags)
	mem := recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	declared := contentOf(config.Data, config.BinaryData, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "update Secret", state.ID.ValueString())
	intent := intentOf(state.pins(), plan.pins(), mem)
	live, err := call.Until(ctx, call.Lag, func() (*kube.Secret, error) {
		return r.update(ctx, intent, plan, state, declared, &mem)
	}, func(_ *kube.Secret, err error) bool { return !raced(err) })
	if err != nil {
		// The response still holds the prior state, so nothing is recorded.
		clients.Report(diags, err)
		return
	}

	mem.Inherited = without(mem.ownedKeys(), declared.keys())
	if intent.writes() {
		mem.Inherited = nil
	} else if absent := without(declared.keys(), slices.Sorted(maps.Keys(live.Data))); intent == record && len(absent) > 0 {
		diags.AddWarning(fmt.Sprintf("Secret %q lacks declared keys", state.ID.ValueString()),
			"The first pin after an import or a move is recorded without writing, so these are still absent: "+listKeys(absent)+".\n\nChange the pin to write every value.")
	}
	if plan.Revision.IsUnknown() {
		plan.identify(live)
	}
	mem.Keys, mem.Stale = declared.keys(), false
	mem.Adopted = mem.Adopted && intent == track && plan.Revision.Equal(state.Revision)
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
}

// update compares again, and writes only what differs.
func (r *kubernetesSecret) update(ctx context.Context, intent intent, plan, state *secretModel, declared content, mem *memory) (*kube.Secret, error) {
	live, err := r.readOurs(ctx, state, *mem)
	switch gone := fault.Is(err, fault.NotFound); {
	case gone && intent.writes():
		mem.Owner = rand.Text()
		return r.create(ctx, plan, declared, mem.Owner)
	case gone:
		return nil, r.fail(ctx, goneSincePlan())
	case err != nil:
		return nil, err
	}

	patch := kube.Patch{
		Metadata: kube.PatchMetadata{
			Labels:      changes(live.Labels, entries(state.meta().Labels), entries(plan.meta().Labels)),
			Annotations: changes(live.Annotations, entries(state.meta().Annotations), entries(plan.meta().Annotations)),
		},
		Immutable: plan.Immutable.ValueBool() && !live.Immutable,
	}
	if intent.writes() {
		patch.Data = declared.differences(live, *mem)
	}
	if len(patch.Data) > 0 {
		if live.Immutable {
			return nil, r.fail(ctx, &fault.Error{
				Cause: "It is immutable, and the plan did not foresee that these keys differ: " + listKeys(slices.Sorted(maps.Keys(patch.Data))) + ". It was left untouched.",
				Fix:   "Plan again, without -refresh=false, to replace it.",
			})
		}
		patch.Metadata.Annotations[revisionAnnotation] = new(rand.Text())
	}
	if patch.Empty() {
		return live, nil
	}
	cluster, err := r.clients.Kube(ctx)
	if err != nil {
		return nil, err
	}
	return cluster.PatchSecret(ctx, live, patch)
}

// fail reports a failure as that of ctx's task, in the provider's cluster.
func (r *kubernetesSecret) fail(ctx context.Context, failure *fault.Error) error {
	cluster, err := r.clients.Kube(ctx)
	if err != nil {
		return err
	}
	return cluster.Fail(ctx, failure)
}
