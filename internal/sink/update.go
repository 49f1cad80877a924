package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

// Update never deletes an object. Only Terraform replaces.
func (a *adapter[M, P]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	in := a.instance(&resp.Diagnostics)
	in.Config, in.Model = managed.Decode[M](ctx, req.Config, in.Diags), managed.Decode[M](ctx, req.Plan, in.Diags)
	in.Prior = managed.Decode[M](ctx, req.State, in.Diags)
	if in.loadPrivate(ctx, req.Private); in.Diags.HasError() {
		return
	}
	d := a.declare(in.Config, in.Diags)
	if in.Diags.HasError() {
		return
	}
	// An update gets the configuration as it was written. Only the plan has ignore_changes applied.
	planned := a.store.Arguments(in.Model)
	visible := d.visibleTo(in.Private.Plan, planned.Pins)
	d.Arguments, visible.Arguments = planned, planned
	d.keepFrom(*a.store.Arguments(in.Prior).Common)
	a.setIdentity(resp.Identity, in.Prior)
	before := in.Private

	ctx = a.doing(ctx, a.verb("update"), in.Model)
	err := a.writing(ctx, in, d, func() error {
		if a.store.Arguments(in.Prior).carrying() {
			return a.storeCarried(ctx, in, d)
		}
		return a.untilSettled(ctx, func() error { return a.update(ctx, in, d, visible) })
	})
	// The next refresh decides again whether the value is due, once it has seen whether a failed write landed.
	in.Private.Due, in.Private.Plan = "", planNotes{}
	if err != nil {
		// The response keeps the prior state, so the private state must not run ahead of it.
		in.Private.Seen, in.Private.Guest, in.Private.Exposed = before.Seen, before.Guest, before.Exposed
		in.Private.Move.NeedsUpdate()
		in.savePrivate(ctx, resp.Private)
		report.Error(in.Diags, err)
		return
	}
	in.Private.Stale, in.Private.Move, in.Private.Adopted = false, Move{}, in.Private.Adopted && !d.Pins.Set()
	in.savePrivate(ctx, resp.Private)
	a.setIdentity(resp.Identity, in.Model)
	managed.FillUnknowns(ctx, req.Plan, in.Model, &resp.State, in.Diags)
}

func (a *adapter[M, P]) storeCarried(ctx context.Context, in *Instance[M, P], d declaration) error {
	d, refusal := a.kind.withCarried(d, in.Private.Carried)
	if refusal != nil {
		return call.Fail(ctx, "", refusal)
	}
	in.Private.Exposed = d.Values.SecretKeys()
	return a.create(call.AfterWrites(ctx), in, d)
}

// update is given the whole declaration, and the part of it that ignore_changes leaves visible.
func (a *adapter[M, P]) update(ctx context.Context, in *Instance[M, P], whole, visible declaration) error {
	at, looks := in, ctx
	if in.Private.Plan.NeedsReplacement {
		// What matters is whether the old object is still there. Its successor's parent may just have been made.
		at, looks, ctx = in.atPrior(), a.doing(ctx, a.verb("update"), in.Prior), call.AfterWrites(ctx)
	}
	object, err := a.store.Open(looks, at)
	if err != nil {
		return err
	}
	isSame, err := object.IsSame(looks, at)
	presence := presenceOf(isSame, err)
	if presence == undetermined {
		return err
	}
	step := a.kind.updateStepOf(a.recorded(ctx, in), whole, visible, presence)
	switch {
	case step.refusal != nil:
		// The next refresh must not take another object for the same one by its looks.
		in.Private.Stale = in.Private.Stale || presence != same
		return object.Fail(looks, step.refusal)
	case step.creates:
		return a.create(ctx, in, whole)
	}
	return a.write(ctx, object, in, step.declared, step.intent, a.keysOf(whole))
}

// write updates the object that state describes. keys are all that the configuration declares, the ignored ones included.
func (a *adapter[M, P]) write(ctx context.Context, object Object[M, P], in *Instance[M, P], d declaration, intent intent, keys []string) error {
	live, err := a.readForUpdate(ctx, object, in, intent)
	if err != nil {
		return err
	}
	in.Private.Mark = cmp.Or(in.Private.Mark, rand.Text())
	f := a.writeFacts(in, d, live)
	changes, refusal := f.updateRules(intent)
	if refusal != nil {
		return object.Fail(ctx, refusal)
	}
	if intent == track {
		if err := permits(ctx, object, d.trackingUse(live, changes.keys())); err != nil {
			return err
		}
	}

	change := Change{Values: changes, Keys: keys}
	in.Private.Guest, change.Marks = f.marksAfterWrite(in.Private.Guest, changes)
	if err := object.Write(ctx, in, change); err != nil {
		if a.kind.Keyed && fault.MayHaveLanded(err) {
			// If these keys did land, they are ours to remove once they are dropped.
			in.Private.Inherited = union(in.Private.Inherited, without(changes.keys(), in.Private.Keys))
		}
		return err
	}

	in.Private.Keys, in.Private.Inherited, in.Private.Missing = f.keysAfterWrite(intent, change)
	if len(changes) > 0 {
		in.Private.Seen = a.store.Arguments(in.Model).Version
	}
	switch {
	case f.altersValue(changes):
		d.valueChanged(time.Now(), &in.Private, changes.keys(), live.values, changes)
		clients.Shared[managed.Changes](in.Clients).Wrote(changes, live.values)
	case intent == renew:
		in.Diags.AddWarning("Nothing was rotated in "+a.label(ctx, in.Model), "Its value was due, but the configured one equals the live one. "+staysDue)
	case intent == recordPin && a.kind.Keyed:
		a.noteMissingKeys(ctx, object, in)
	}
	return nil
}

// readForUpdate reads the values only if the update may write one.
func (a *adapter[M, P]) readForUpdate(ctx context.Context, object Object[M, P], in *Instance[M, P], intent intent) (live reading, err error) {
	if live.marks, err = marksOn(ctx, object); err != nil || !intent.mayWrite() {
		return live, err
	}
	live.values, live.unread = object.Values(ctx)
	if intent == track && live.unread == nil && in.Private.Plan.MayChange >= Value {
		// The refresh may have been denied, and then an update that finds nothing to write is the first to see a rotation.
		a.followChanges(ctx, object, in)
	}
	return live, nil
}

func (a *adapter[M, P]) noteMissingKeys(ctx context.Context, object Object[M, P], in *Instance[M, P]) {
	// The pin is recorded either way, so a failed read only costs the warning.
	live, err := object.Values(ctx)
	if missing := without(in.Private.Keys, live.keys()); err == nil && len(missing) > 0 {
		in.Private.Missing = missing
		in.Diags.AddWarning("The "+a.label(ctx, in.Model)+" lacks declared keys", fmt.Sprintf(
			"This first pin is recorded without writing, so these are still absent: %s.\n\nChange the pin to write every value.", ListKeys(missing)))
	}
}
