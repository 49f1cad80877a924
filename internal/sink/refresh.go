package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

// Read drops from state an object that has gone or is another's, so that the
// plan shows a create and create's rules apply.
func (a *adapter[M, P]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	in := a.instance(&resp.Diagnostics)
	in.Prior = managed.Decode[M](ctx, req.State, in.Diags)
	if in.loadPrivate(ctx, req.Private); in.Diags.HasError() {
		return
	}
	a.cache.decoded.keep(req.State.Raw, in.Prior)
	in.Model = clone(in.Prior)
	a.setIdentity(resp.Identity, in.Model)
	if a.store.Arguments(in.Prior).carrying() {
		a.cache.carriers.Refreshed(in.Private.Mark)
		a.run.carries.Store(true)
		return // It has no object yet.
	}
	// While a value is still carried, the apply of the move has not reached the copies that depend on it.
	if in.Private.Move.Stage == seen && !a.run.carries.Load() {
		in.Private.Move = Move{}
	}

	isSame := false
	reads := a.doing(ctx, "read", in.Model)
	object, err := a.store.Open(reads, in)
	if err == nil {
		isSame, err = object.Refresh(reads, in)
	}
	switch presence := presenceOf(isSame, err); {
	case in.Private.Move.UnderWay() && (presence == another || presence == absent):
		// The resource stays in state, so that its plan fails and does not show a create.
		err = in.Private.Move.notFound()
	case presence == another:
		in.Diags.AddWarning("The "+a.label(ctx, in.Model)+" is no longer this resource's",
			"Another object now has that name, or another resource has taken it over. It is left as it is, and this resource is planned as new.\n\n"+
				"To manage what is there now, `import` it.")
		fallthrough
	case presence == absent:
		resp.State.RemoveResource(ctx)
		managed.DropPrivate(ctx, resp.Private, in.Diags)
		return
	case presence == undetermined:
		reportUnread(err, in.Diags)
	default:
		if in.Private.Move.Stage == unseen {
			in.Private.Move.Stage = seen
		}
		// An import or a move may have brought no mark. The first update writes this one.
		in.Private.Mark = cmp.Or(in.Private.Mark, rand.Text())
		a.refreshGuest(reads, object, in)
		a.followChanges(reads, object, in)
		a.refreshReceipt(reads, object, in)
	}

	arguments := a.store.Arguments(in.Model)
	in.Private.Stale, in.Private.Due, in.Private.Plan = err != nil, arguments.DueAt(time.Now()), planNotes{}
	if in.Private.Mark != "" {
		in.Private.fillOwner(arguments.Owner)
		a.cache.inState.Store(in.Private.Mark, destroyRemoves(a.kind.Scope == WholeObject || !arguments.KeepExisting.ValueBool()))
	}
	a.cache.refreshes.Put(in.Private.Mark+" "+arguments.Address, refresh[M, P]{object, err})
	if a.kind.Scope == WholeObject && !in.Private.Guest && arguments.Address != "" {
		a.cache.inState.Store(arguments.Address, destroyRemoves(true))
	}
	in.savePrivate(ctx, resp.Private)
	encodeIfChanged(ctx, &resp.State, in.Prior, in.Model, in.Diags)
}

// refreshGuest notices that a guest's holder has gone and left it the object.
func (a *adapter[M, P]) refreshGuest(ctx context.Context, object Object[M, P], in *Instance[M, P]) {
	if !in.Private.Guest {
		return
	}
	if marks, err := marksOn(ctx, object); err == nil {
		in.Private.Guest = len(marks.otherHolders(a.kind.Scope, in.Private.Mark, in.Private.Keys)) > 0
	}
}

// reportUnread reports a read that failed, as an error only if the plan cannot
// go on without it. Denied is not absent: a later, stronger identity may apply.
func reportUnread(err error, diags *diag.Diagnostics) {
	switch {
	case fault.Is(err, fault.Unconfigured):
	case fault.Is(err, fault.Denied), fault.Is(err, fault.PendingDeletion):
		// Terraform folds warnings that have the same summary.
		diags.AddWarning("Cannot check a live object",
			fault.From(err).Error()+"\n\nIts recorded state is kept. Unless it is pinned, it will be checked during apply.")
	default:
		report.Error(diags, err)
	}
}
