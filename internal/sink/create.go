package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

func (a *adapter[M, P]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	in := a.instance(&resp.Diagnostics)
	in.Config, in.Model = managed.Decode[M](ctx, req.Config, in.Diags), managed.Decode[M](ctx, req.Plan, in.Diags)
	if in.Diags.HasError() {
		return
	}
	d := a.declare(in.Config, in.Diags)
	if in.Diags.HasError() {
		return
	}
	ctx = a.doing(call.AfterWrites(ctx), a.verb("create"), in.Model)
	if err := a.writing(ctx, in, d, func() error { return a.create(ctx, in, d) }); err != nil {
		report.Error(in.Diags, err)
		return
	}
	in.savePrivate(ctx, resp.Private)
	a.setIdentity(resp.Identity, in.Model)
	managed.FillUnknowns(ctx, req.Plan, in.Model, &resp.State, in.Diags)
	if finisher, ok := a.store.(Finisher[M, P]); ok {
		report.Error(in.Diags, finisher.Finish(ctx, in))
	}
}

// create makes the object, or takes over what is there if the rules allow it. An update
// also comes here, once its own object has gone. If it fails, the private state is as it was.
func (a *adapter[M, P]) create(ctx context.Context, in *Instance[M, P], d declaration) error {
	stateless := *in
	stateless.Prior = nil
	stateless.Private = Private{
		Mark: cmp.Or(in.Private.Mark, rand.Text()), Adopted: in.Private.Adopted, Carried: in.Private.Carried,
		ExposedKeys: in.Private.ExposedKeys,
	}
	stateless.Private.Keys = a.keysOf(d)
	var (
		object Object[M, P]
		wrote  bool
	)
	err := a.untilSettled(ctx, func() (err error) {
		if object, err = a.store.Open(ctx, &stateless); err != nil {
			return err
		}
		if whole, ok := object.(Whole[M, P]); ok {
			if wrote, err = whole.Create(ctx, &stateless, d.Values); wrote || err != nil {
				return err
			}
		}
		// In an update, our mark may be on an object that only seemed to have gone. Its pinned value must stay.
		trustsMark := in.Prior == nil || !d.Pins.Set()
		wrote, err = a.takeOver(ctx, object, &stateless, d, trustsMark)
		return err
	})
	if err != nil {
		return err
	}

	in.Private, in.Own = stateless.Private, stateless.Own
	arguments := a.store.Arguments(in.Model)
	in.Private.Seen, in.Private.Carried = arguments.Version, nil
	if in.created = wrote; wrote {
		if arguments.Changed(time.Now()); len(stateless.Private.Carried) == 0 {
			clients.Shared[managed.Changes](in.Clients).Wrote(d.Values, nil)
		}
	} else if made, err := object.Date(ctx, arguments.Version); err == nil {
		arguments.Changed(made)
	} else {
		arguments.ChangedAt = types.StringNull() // A refresh tries again.
		arguments.RaiseNumber(time.Now())
	}
	return nil
}

// takeOver applies create's rules to an object that is already there, and reports whether it changed a value.
func (a *adapter[M, P]) takeOver(ctx context.Context, object Object[M, P], in *Instance[M, P], d declaration, trustsMark bool) (bool, error) {
	live, err := readUndescribed(ctx, object)
	if err != nil {
		return false, err
	}
	f := a.writeFacts(in, d, live)
	f.ownWork = trustsMark && live.marks.Holder == in.Private.Mark
	if whole, ok := object.(Whole[M, P]); ok && live.unread == nil {
		if f.adoptable, err = whole.Adoptable(ctx, in, d.Values); err != nil {
			return false, err
		}
	}

	changes, refusal := f.createRules()
	if refusal != nil {
		err = object.Fail(ctx, refusal)
	} else if err = permits(ctx, object, Use{Tracking: !d.Pins.Set(), Writing: len(changes) > 0}); err == nil {
		change := Change{Values: changes, Keys: in.Private.Keys, TakeOver: true}
		in.Private.Guest, change.Marks = f.marksAfterWrite(d.KeepExisting.ValueBool(), changes)
		err = a.writeOrConfirm(ctx, object, in, live.marks, change)
	}
	refused := (refusal != nil && live.unread == nil) || fault.HasCode(err, CodeRefused)
	if refused && len(live.marks.otherHolders(WholeObject, in.Private.Mark, nil)) > 0 {
		failure := fault.From(err)
		failure.Cause += a.kind.heldByAnother()
		return false, failure
	}
	return len(changes) > 0, err
}

// writeOrConfirm looks again after a take-over that may have landed. If it did and
// were reported as failed, a predecessor would stay in state with its mark gone.
func (a *adapter[M, P]) writeOrConfirm(ctx context.Context, object Object[M, P], in *Instance[M, P], before Marks, change Change) error {
	err := object.Write(ctx, in, change)
	if !fault.MayHaveLanded(err) || before.has(in.Private.Mark) {
		return err
	}
	if again, unread := a.store.Open(ctx, in); unread == nil {
		if after, _ := marksOn(ctx, again); after.has(in.Private.Mark) {
			change.Values = nil
			return again.Write(ctx, in, change)
		}
	}
	return err
}
