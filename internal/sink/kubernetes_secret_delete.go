package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

func (r *kubernetesSecret) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, mem := get[secretModel](ctx, req.State, diags), recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "delete Secret", state.ID.ValueString())
	cluster, err := r.clients.Kube(ctx)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	ours, err := call.Until(ctx, r.clients.Policy().Timeout, func() (bool, error) {
		live, err := r.readOurs(ctx, state, mem)
		if err != nil {
			return false, err
		}
		if owner := live.Annotations[ownerAnnotation]; owner != "" && !mem.owns(owner) {
			return false, nil
		}
		return true, cluster.DeleteSecret(ctx, live)
	}, func(_ bool, err error) bool { return !fault.HasCode(err, kube.CodeConflict) })
	reportDelete(ctx, ours, err, diags)
}
