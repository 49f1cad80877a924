package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
)

func (r *parameter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, mem := get[parameterModel](ctx, req.State, diags), recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "delete parameter", state.Name.ValueString())
	ours, err := r.deleteOurs(ctx, state, mem)
	reportDelete(ctx, ours, err, diags)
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
