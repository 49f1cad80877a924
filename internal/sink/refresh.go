package sink

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// Read drops from state an object that has gone or is another's, so that the
// plan shows a create and create's rules apply.
func (a *adapter[M, P]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	in := a.instance(&resp.Diagnostics)
	recorded := decode[M](ctx, req.State, in.Diags)
	if in.loadPrivate(ctx, req.Private); in.Diags.HasError() {
		return
	}
	in.Model = clone(recorded)
	in.Prior = in.Model
	a.setIdentity(resp.Identity, in.Model)

	ours := false
	reads := a.doing(ctx, "read", in.Model)
	object, err := a.store.Open(reads, in)
	if err == nil {
		ours, err = object.Refresh(reads, in)
	}
	switch {
	case fault.Is(err, fault.NotFound):
		resp.State.RemoveResource(ctx)
		return
	case err != nil:
		reportUnread(err, in.Diags)
	case !ours:
		in.Diags.AddWarning("The "+a.label(ctx, in.Model)+" is no longer this resource's",
			"Another object now has that name, or another resource has taken it over. It is left as it is, and this resource is planned as new.\n\n"+
				"To manage what is there now, `import` it.")
		resp.State.RemoveResource(ctx)
		return
	default:
		// An import or a move may have brought no mark. The first update writes this one.
		in.Private.Mark = cmp.Or(in.Private.Mark, rand.Text())
	}

	in.Private.Stale, in.Private.Plan = err != nil, planNotes{}
	if in.Private.Mark != "" {
		in.Private.fillOwner(a.store.Arguments(in.Model).Owner)
	}
	a.handoff.readings.Store(a.readingKey(in.Model, in.Private), reading[M, P]{object, err})
	in.savePrivate(ctx, resp.Private)
	encodeIfChanged(ctx, &resp.State, recorded, in.Model, in.Diags)
}

// reportUnread reports a read that failed, as an error only if the plan cannot
// go on without it. Denied is not absent: a later, stronger identity may apply.
func reportUnread(err error, diags *diag.Diagnostics) {
	switch {
	case fault.Is(err, fault.Unconfigured):
	case fault.Is(err, fault.Denied), fault.Is(err, fault.PendingDeletion):
		// Terraform folds warnings that have the same summary.
		diags.AddWarning("Cannot check a live object", fault.From(err).Error()+"\n\nIts recorded state is kept. Unless it is pinned, it will be checked during apply.")
	default:
		report.Error(diags, err)
	}
}
