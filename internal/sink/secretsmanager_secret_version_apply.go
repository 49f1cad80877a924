package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

func (r *secretVersion) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, plan := get[versionModel](ctx, req.Config, diags), get[versionModel](ctx, req.Plan, diags)
	if diags.HasError() {
		return
	}
	if err := r.putUnlessCurrent(call.For(call.AfterWrites(ctx), "write secret", plan.SecretID.ValueString()), config, plan, plan); err != nil {
		clients.Report(diags, err)
		return
	}
	diags.Append(resp.State.Set(ctx, plan)...)
}

// putUnlessCurrent finds the secret through known, and fills in the plan.
func (r *secretVersion) putUnlessCurrent(ctx context.Context, config, plan, known *versionModel) error {
	live, err := r.describe(ctx, known)
	if err != nil {
		return err
	}
	plan.ARN = types.StringValue(live.ARN)
	switch current, err := r.isCurrent(ctx, live, plan.Region, config); {
	case err == nil && current:
		plan.setVersion(live.CurrentID)
		return nil
	case err == nil, fault.Is(err, fault.Denied) && plan.pins().set():
		// A pinned sink needs no right to read.
		return r.put(ctx, config, plan)
	default:
		return err
	}
}

func (r *secretVersion) put(ctx context.Context, config, plan *versionModel) error {
	client, err := r.inRegion(ctx, plan.Region)
	if err != nil {
		return err
	}
	id, err := client.PutSecret(ctx, plan.ARN.ValueString(), config.value())
	plan.setVersion(id)
	return err
}

func (r *secretVersion) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	config, plan, state := get[versionModel](ctx, req.Config, diags), get[versionModel](ctx, req.Plan, diags), get[versionModel](ctx, req.State, diags)
	mem := recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "write secret", plan.SecretID.ValueString())
	var err error
	switch intent := intentOf(state.pins(), plan.pins(), mem); {
	case !plan.namesSecretOf(state):
		err = r.putUnlessCurrent(ctx, config, plan, plan)
	case intent == track:
		err = r.putUnlessCurrent(ctx, config, plan, state)
	case intent == write:
		err = r.put(ctx, config, plan)
	default:
		plan.setVersion(state.VersionID.ValueString())
	}
	if err != nil {
		// The response still holds the prior state, so nothing is recorded.
		clients.Report(diags, err)
		return
	}
	mem.Adopted = mem.Adopted && !plan.pins().set() && plan.VersionID.Equal(state.VersionID)
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
}

// Delete leaves the version: a secret's current version cannot be removed, and
// its readers still need it.
func (*secretVersion) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
