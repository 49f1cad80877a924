package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

func (a *adapter[M, P]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	in := a.instance(&resp.Diagnostics)
	if in.Config, in.Model = decode[M](ctx, req.Config, in.Diags), decode[M](ctx, req.Plan, in.Diags); in.Diags.HasError() {
		return
	}
	d := a.declare(in.Config, in.Diags)
	if in.Diags.HasError() {
		return
	}
	in.Private.Mark = rand.Text()
	ctx = a.doing(call.AfterWrites(ctx), a.verb("create"), in.Model)
	if err := a.writing(ctx, in, d, func() error { return a.create(ctx, in, d) }); err != nil {
		report.Error(in.Diags, err)
		return
	}
	in.Private.fillOwner(a.store.Arguments(in.Model).Owner)
	in.savePrivate(ctx, resp.Private)
	a.setIdentity(resp.Identity, in.Model)
	settle(ctx, req.Plan, in.Model, &resp.State, in.Diags)
	a.finish(ctx, in)
}

func (a *adapter[M, P]) finish(ctx context.Context, in *Instance[M, P]) {
	if finisher, ok := a.store.(Finisher[M, P]); ok {
		report.Error(in.Diags, finisher.Finish(ctx, in))
	}
}

// verb is "write" for a sink that neither creates nor changes its object as a whole.
func (a *adapter[M, P]) verb(ofWholeObject string) string {
	if a.kind.Scope == WholeObject {
		return ofWholeObject
	}
	return "write"
}

func (a *adapter[M, P]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	in := a.instance(&resp.Diagnostics)
	in.Config, in.Model, in.Prior = decode[M](ctx, req.Config, in.Diags), decode[M](ctx, req.Plan, in.Diags), decode[M](ctx, req.State, in.Diags)
	if in.loadPrivate(ctx, req.Private); in.Diags.HasError() {
		return
	}
	d := a.declare(in.Config, in.Diags)
	if in.Diags.HasError() {
		return
	}
	// An update gets the configuration as it was written. Only the plan has ignore_changes applied.
	d.Arguments = a.store.Arguments(in.Model)
	a.setIdentity(resp.Identity, in.Prior)
	notes := in.Private.Plan
	in.Private.Plan = planNotes{}

	ctx = a.doing(ctx, a.verb("update"), in.Model)
	err := a.writing(ctx, in, d, func() error {
		if notes.Replace {
			return a.replace(ctx, in, d)
		}
		return a.untilSettled(ctx, func() error { return a.update(ctx, in, d, notes) })
	})
	if err != nil {
		// The response keeps the prior state. The private state records what may have landed.
		in.savePrivate(ctx, resp.Private)
		report.Error(in.Diags, err)
		return
	}
	in.Private.Stale, in.Private.Adopted = false, in.Private.Adopted && !d.Pins.Set()
	in.Private.fillOwner(a.store.Arguments(in.Model).Owner)
	in.savePrivate(ctx, resp.Private)
	a.setIdentity(resp.Identity, in.Model)
	settle(ctx, req.Plan, in.Model, &resp.State, in.Diags)
	if notes.Replace {
		a.finish(ctx, in)
	}
}

// writing runs a create or an update under the object's lock, and tells the run of it.
func (a *adapter[M, P]) writing(ctx context.Context, in *Instance[M, P], d declaration, write func() error) error {
	address := a.store.Arguments(in.Model).Address
	names := []string{address}
	if a.kind.SharesWrites {
		names = nil
		for _, key := range union(d.keys(), in.Private.ownedKeys()) {
			names = append(names, address+"\n"+key)
		}
	} else if in.Prior != nil {
		names = append(names, a.store.Arguments(in.Prior).Address)
	}
	unlock, err := a.run.lock(ctx, names...)
	if err != nil {
		return err
	}
	defer unlock()
	if err := write(); err != nil {
		return err
	}
	a.run.claim(a.store.Arguments(in.Model).Address, claim{in.Private.Mark, a.kind.Scope == WholeObject, d.keys(), d.released()})
	if d.Pins.Set() {
		in.Generated.Stored(slices.Collect(maps.Values(d.Values)))
	}
	return nil
}

// untilSettled reads and decides again for as long as other writers get in between.
func (a *adapter[M, P]) untilSettled(ctx context.Context, try func() error) error {
	_, err := call.Until(ctx, a.clients.Policy().Timeout, func() (struct{}, error) { return struct{}{}, try() },
		func(_ struct{}, err error) bool {
			// A whole object can vanish between two calls, or keep its name for a while after a delete.
			return !fault.HasCode(err, CodeRaced) && (a.kind.Scope != WholeObject || !fault.Is(err, fault.NotFound))
		})
	return err
}

// create makes the object, or takes over what is there if the rules allow it.
// If it fails, the instance's private state is as it was.
func (a *adapter[M, P]) create(ctx context.Context, in *Instance[M, P], d declaration) error {
	fresh := *in
	fresh.Prior, fresh.Private = nil, Private{Mark: cmp.Or(in.Private.Mark, rand.Text()), Adopted: in.Private.Adopted, Keys: a.keysOf(d)}
	err := a.untilSettled(ctx, func() error {
		object, err := a.store.Open(ctx, &fresh)
		if err != nil {
			return err
		}
		if whole, ok := object.(Whole[M, P]); ok {
			if created, err := whole.Create(ctx, &fresh, d.Values); created || err != nil {
				return err
			}
		}
		changes, err := a.createRules(ctx, object, &fresh, d)
		if err == nil {
			err = permits(ctx, object, Use{Tracking: !d.Pins.Set(), Writing: len(changes) > 0})
		}
		if err != nil {
			return err
		}
		return a.takeOver(ctx, object, &fresh, changes)
	})
	if err == nil {
		in.Private, in.Own = fresh.Private, fresh.Own
	}
	return err
}

// takeOver looks again after a write that may have landed. If it did and were
// reported as failed, a predecessor would stay in state with its mark gone.
func (a *adapter[M, P]) takeOver(ctx context.Context, object Object[M, P], in *Instance[M, P], changes Values) error {
	err := object.Write(ctx, in, Change{Values: changes, Keys: in.Private.Keys, TakeOver: true})
	before, marks := object.(Deleter[M, P])
	if !fault.MayHaveLanded(err) || !marks {
		return err
	}
	if had, unread := before.HasMark(ctx, in.Private.Mark); had || unread != nil {
		return err
	}
	if again, unread := a.store.Open(ctx, in); unread == nil {
		after, _ := again.(Deleter[M, P])
		if landed, _ := after.HasMark(ctx, in.Private.Mark); landed {
			return again.Write(ctx, in, Change{Keys: in.Private.Keys, TakeOver: true})
		}
	}
	return err
}

func (a *adapter[M, P]) update(ctx context.Context, in *Instance[M, P], d declaration, notes planNotes) error {
	prior := a.store.Arguments(in.Prior)
	visible := d
	if notes.Ignored {
		visible.ignored, visible.Values = true, maps.Clone(d.Values)
		maps.DeleteFunc(visible.Values, func(key string, _ []byte) bool { return !slices.Contains(notes.Visible, key) })
	}
	intent := intentOf(prior.Pins, visible, in.Private)
	if intent == rotate {
		visible = d // A new pin asks for the value, even one that is otherwise ignored.
	}

	object, err := a.store.Open(ctx, in)
	if err != nil {
		return err
	}
	switch ours, err := object.IsOurs(ctx, in); {
	case err != nil && !fault.Is(err, fault.NotFound):
		return err
	case ours:
	case notes.Reach == Place, intent.mayWrite() && (notes.Reach == Identity || !a.kind.ShowsIdentity):
		return a.create(ctx, in, d)
	default:
		in.Private.Stale = true // The next refresh must not take it for ours by its looks.
		return object.Fail(ctx, &fault.Error{
			Cause: "It was deleted, or replaced by another, after the plan was made. Nothing was written.",
			Fix:   "Plan again, without -refresh=false.",
		})
	}

	changes, err := a.updateRules(ctx, object, in, visible, intent)
	if err == nil && intent.mayWrite() {
		err = permits(ctx, object, Use{Tracking: intent == track, Writing: intent == track && len(changes) > 0})
	}
	if err != nil {
		return err
	}
	in.Private.Mark = cmp.Or(in.Private.Mark, rand.Text())
	if err := object.Write(ctx, in, Change{Values: changes, Keys: a.keysOf(d)}); err != nil {
		if a.kind.Keyed && fault.MayHaveLanded(err) {
			// If these keys did land, they are ours to remove once they are dropped.
			in.Private.Inherited = union(in.Private.Inherited, without(changes.keys(), in.Private.Keys))
		}
		return err
	}

	in.Private.Inherited = without(in.Private.ownedKeys(), d.keys(), d.released())
	if intent.mayWrite() && intent != keepOrWrite && !visible.ignored {
		in.Private.Inherited = nil
	}
	in.Private.Keys = a.keysOf(d)
	if intent == recordPin && a.kind.Keyed {
		a.warnOfAbsentKeys(ctx, object, in, d)
	}
	return nil
}

func (a *adapter[M, P]) keysOf(d declaration) []string {
	if !a.kind.Keyed {
		return nil
	}
	return d.keys()
}

func (a *adapter[M, P]) warnOfAbsentKeys(ctx context.Context, object Object[M, P], in *Instance[M, P], d declaration) {
	// The pin is recorded either way, so a failed read only costs the warning.
	live, err := object.Values(ctx)
	if absent := without(d.keys(), live.keys()); err == nil && len(absent) > 0 {
		in.Diags.AddWarning("The "+a.label(ctx, in.Model)+" lacks declared keys", fmt.Sprintf(
			"This first pin is recorded without writing, so these are still absent: %s.\n\nChange the pin to write every value.", ListKeys(absent)))
	}
}

// replace is the replacement that an update makes itself; see planReplacement.
// The old object goes last unless the new one needs its name.
func (a *adapter[M, P]) replace(ctx context.Context, in *Instance[M, P], d declaration) error {
	old := in.atPrior()
	remove := func() error { return a.remove(a.doing(ctx, "delete", old.Model), old) }
	if a.store.Arguments(in.Prior).Address == a.store.Arguments(in.Model).Address {
		if err := remove(); err != nil {
			return err
		}
		return a.create(ctx, in, d)
	}
	if err := a.create(ctx, in, d); err != nil {
		return err
	}
	if err := remove(); err != nil {
		// An error would keep the new object out of state.
		in.Diags.AddWarning("The old "+a.label(ctx, old.Model)+" is left behind", fault.From(err).Error()+"\n\nIts replacement is in place. Delete the old one by hand.")
	}
	return nil
}
