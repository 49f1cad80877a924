package sink

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// planner is the life cycle's view of one plan.
//
// Terraform plans again during apply, with no refresh, with fresh ephemeral
// values and without the first plan, and fails if the second plan contradicts
// the first. So nothing that is planned here as known may depend on a read.
type planner[M, P any] struct {
	*adapter[M, P]
	*Planning[M, P]

	declared declaration
	reading  reading[M, P]
	// refreshed is false during apply, and under -refresh=false.
	refreshed bool
}

func (a *adapter[M, P]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	in := a.instance(&resp.Diagnostics)
	p := planner[M, P]{adapter: a, Planning: &Planning[M, P]{Instance: in, Updates: !req.Plan.Raw.Equal(req.State.Raw)}}
	filledPlan, unknownBlocks := fillUnknownBlocks(req.Plan.Raw)
	req.Plan.Raw = filledPlan
	req.Config.Raw, _ = fillUnknownBlocks(req.Config.Raw)
	in.Config, in.Prior = decode[M](ctx, req.Config, in.Diags), decode[M](ctx, req.State, in.Diags)
	proposed := in.Prior
	if p.Updates {
		proposed = decode[M](ctx, req.Plan, in.Diags)
	}
	hasPrivate := in.loadPrivate(ctx, req.Private)
	if in.Diags.HasError() {
		return
	}
	in.Model = clone(proposed)
	ctx = a.doing(ctx, "plan", in.Model)
	if p.readDeclaration(ctx); in.Diags.HasError() {
		return
	}
	if a.store.Plan(ctx, p.Planning); in.Diags.HasError() {
		return
	}

	switch {
	case in.Prior != nil:
		resp.RequiresReplace = p.planUpdate(ctx)
		in.savePrivate(ctx, resp.Private)
	case !hasPrivate:
		// With private state, this is the second half of a replacement, whose warnings Terraform drops.
		p.planCreate(ctx)
	}
	if encodeIfChanged(ctx, &resp.Plan, proposed, in.Model, in.Diags); len(unknownBlocks) > 0 {
		resp.Plan.Raw = withMembers(resp.Plan.Raw, unknownBlocks)
		if len(resp.RequiresReplace) > 0 {
			resp.RequiresReplace = nil
			for name := range unknownBlocks {
				resp.RequiresReplace.Append(path.Root(name))
			}
		}
	}
}

// readDeclaration tells the three reasons apart for which a value can be null.
func (p *planner[M, P]) readDeclaration(ctx context.Context) {
	d := p.declare(p.Config, p.Diags)
	asWritten, hiddenPin := p.handoff.asWritten(d)
	d.ignored = !asWritten && (d.Null || (p.kind.Keyed && !d.KeysUnknown))
	if hiddenPin {
		// An ignored pin stays null after an import or a move. Tracking would then rotate the value.
		d.ignored, d.Content = true, Content{Null: true}
	}

	justImported := false
	if p.Prior != nil {
		_, justImported = p.handoff.imported.Load(p.store.Arguments(p.Prior).Address)
	}
	switch {
	case !d.Null || d.ignored:
	case justImported:
		// This is the block that -generate-config-out writes.
		d.ignored = true
		p.Diags.AddWarning("An imported sink has no value yet", fmt.Sprintf(
			"The %s is imported and left as it is. Fill in `%s` before the next plan.", p.label(ctx, p.Model), p.kind.Value))
	case p.kind.Keyed && p.kind.Scope == WholeObject:
		p.store.Validate(p.Config, d.Content, p.Diags) // Such an object may have no keys.
	default:
		p.Diags.AddError("The value is null", fmt.Sprintf("`%s` of %s is null, or not set.\n\n%s", p.kind.Value, p.label(ctx, p.Model), whyNull))
	}
	p.declared = d

	if !d.Pins.Set() && p.Generated.In(slices.Collect(maps.Values(d.Values))) {
		p.Diags.AddWarning("A sink with no pin is fed by a generator", fmt.Sprintf(
			"The value of %s is generated anew in every run, so every plan will show an update and every apply will rotate it.\n\n"+
				"Set `%s`, so that it is written once.", p.label(ctx, p.Model), p.kind.Pin))
	}
}

func (p *planner[M, P]) planCreate(ctx context.Context) {
	address := p.store.Arguments(p.Model).Address
	if address == "" {
		return
	}
	// An object that this run has just refreshed as ours belongs to the tainted resource that this one replaces.
	if _, tainted := p.handoff.takeReading(address); tainted {
		if p.declared.Pins.Set() {
			p.warnOfNewValue(ctx, "This plan replaces it.")
		}
		return
	}
	if p.mayReplaceUnasked() || p.kind.Guarded {
		if object, err := p.store.Open(ctx, p.Instance); err == nil {
			p.lookBeforeTakeOver(ctx, object)
		}
	}
}

// planUpdate returns the attributes that force a replacement, if there is to be one.
func (p *planner[M, P]) planUpdate(ctx context.Context) path.Paths {
	prior, planned := p.store.Arguments(p.Prior), p.store.Arguments(p.Model)
	if planned.Owner != nil {
		*planned.Owner = *prior.Owner
	}
	p.reading, p.refreshed = p.handoff.takeReading(p.readingKey(p.Prior, p.Private))
	notes := planNotes{Ignored: p.declared.ignored}
	if notes.Ignored {
		notes.Visible = p.declared.keys()
	}

	moves := len(p.replacing) == 0 && planned.Address != prior.Address
	if !p.certain && (!moves || p.mayBeTheSameObject(ctx)) {
		notes.Reach = p.planValue(ctx, intentOf(prior.Pins, p.declared, p.Private))
	}
	irreplaceable := p.irreplaceable()

	var requiresReplace path.Paths
	switch {
	case len(p.replacing) > 0:
		notes.Reach, notes.Replace = Place, p.planReplacement(ctx, irreplaceable)
		if !notes.Replace {
			requiresReplace = p.replacing
		}
	case moves:
		notes.Reach = Place
	case p.Unplaced && (p.Updates || notes.Reach > Nothing):
		notes.Reach = Place
		if irreplaceable {
			p.warnOfNewValue(ctx, "The provider's settings are not known yet. If they turn out to name another region, the apply moves it there.")
		}
	case notes.Reach == Revision && p.Private.Stale:
		notes.Reach = Identity // The refresh could not tell whether the object is still there.
	case p.NewVersion:
		notes.Reach = Revision
	}
	p.store.Unsettle(p.Planning, notes.Reach)
	p.Private.Plan = notes
	return requiresReplace
}

// irreplaceable reports whether the value is pinned or ignored, and so cannot be had from the configuration again.
func (p *planner[M, P]) irreplaceable() bool {
	return p.store.Arguments(p.Prior).Pins.Set() || p.declared.Pins.Set() || p.declared.ignored
}

// planReplacement reports whether the update is to make the replacement itself.
//
// Terraform's replacement would destroy a pinned value even if an unknown
// argument turned out unchanged, so such a sink plans an update instead. The
// second plan, during apply, must then stay an update whatever it finds. It
// knows that it may be the second only by the lack of a refresh.
func (p *planner[M, P]) planReplacement(ctx context.Context, irreplaceable bool) (inUpdate bool) {
	inUpdate = !p.OrderMatters && ((irreplaceable && !p.certain) || (!p.refreshed && (irreplaceable || p.Private.Stale)))
	switch {
	case !irreplaceable:
	case inUpdate && !p.certain:
		p.warnOfNewValue(ctx, "An argument that cannot change in place is not known yet. If it turns out unchanged, the value is left alone. Otherwise the apply replaces it.")
	case inUpdate:
		p.warnOfNewValue(ctx, "The apply replaces it, although the plan calls that an update.")
	default:
		p.warnOfNewValue(ctx, "This plan replaces it.")
	}
	if p.refreshed && p.reading.err == nil && p.kind.Scope == WholeObject {
		if others, _ := othersKeys(ctx, p.reading.object, p.Instance); len(others) > 0 {
			p.Diags.AddWarning("Replacing "+p.label(ctx, p.Prior)+" deletes other resources' keys",
				"These keys go with it: "+ListKeys(others)+". Their resources write them again at a later apply, and a generated value is then made anew.")
		}
	}
	// Terraform drops the warnings of a replacement's create, so they are given here.
	if address := p.store.Arguments(p.Model).Address; address != "" && address != p.store.Arguments(p.Prior).Address && p.mayReplaceUnasked() {
		successor := *p.Instance
		successor.Prior = nil
		if object, err := p.store.Open(ctx, &successor); err == nil {
			p.lookBeforeTakeOver(ctx, object)
		}
	}
	return inUpdate
}

// mayBeTheSameObject is for a sink that follows its target in place: the new
// target can be another spelling of the old one.
func (p *planner[M, P]) mayBeTheSameObject(ctx context.Context) bool {
	if p.store.Arguments(p.Model).Address == "" {
		if p.irreplaceable() {
			p.warnOfNewValue(ctx, "Its target is not known yet. If that turns out unchanged, the value is left alone. Otherwise it is written there as on a create.")
		}
		return true
	}
	ours := false
	object, err := p.store.Open(ctx, p.Instance)
	if err == nil {
		ours, err = object.IsOurs(ctx, p.Instance)
	}
	switch {
	case ours:
		p.reading = reading[M, P]{object: object}
	case object != nil:
		p.lookBeforeTakeOver(ctx, object)
	}
	if !ours && p.irreplaceable() {
		p.warnOfNewValue(ctx, "Its target has changed. Unless that is another spelling of the same one, the apply writes there as on a create.")
	}
	return ours || (err != nil && !fault.Is(err, fault.NotFound))
}

// planValue returns Revision if the apply might write the value.
func (p *planner[M, P]) planValue(ctx context.Context, intent intent) Reach {
	d := p.declared
	if intent == track || intent == firstPin || intent == rotate {
		p.warnOfRemovals(ctx)
	}
	immutable := len(p.Immutable.Steps()) > 0
	switch intent {
	case track:
		return p.planTracking(ctx, immutable)
	case leaveAlone:
		p.checkPinnedKeys(ctx)
		return Nothing
	case recordPin:
		if d.Pins.known() {
			return Nothing
		}
	case firstPin:
		if p.lookBeforeFirstPin(ctx) && immutable {
			p.Replace(p.Immutable, d.Pins.known())
		}
	case rotate:
		if immutable {
			p.Replace(p.Immutable, d.Pins.known())
		}
		if p.refreshed && p.reading.err == nil && d.Pins.known() {
			p.checkPermitted(ctx, p.reading.object, Use{Writing: true})
		}
	case keepOrWrite:
	}
	return Revision
}

func (p *planner[M, P]) checkPinnedKeys(ctx context.Context) {
	d := p.declared
	if !p.kind.Keyed || d.ignored || !d.keysSettled() {
		return
	}
	if changed := slices.Concat(without(d.keys(), p.Private.Keys), without(p.Private.Keys, d.keys(), d.released())); len(changed) > 0 {
		report.Error(p.Diags, call.Fail(ctx, "", &fault.Error{
			Cause: "Its keys have changed, but it is pinned and its pin has not: " + ListKeys(changed) + ".",
			Fix: fmt.Sprintf("Change `%s`, which writes every value anew. To leave the values alone, give a new key a resource of its own, "+
				"and name a dropped one in `release_keys`.", p.kind.Pin),
		}))
	}
}

func (p *planner[M, P]) planTracking(ctx context.Context, immutable bool) Reach {
	d := p.declared
	// Only an update can record which keys are ours.
	updates := p.Updates || p.Private.Stale ||
		(p.kind.Keyed && !d.ignored && !slices.Equal(d.keys(), p.Private.ownedKeys()))
	if !d.known() {
		if immutable {
			p.Replace(p.Immutable, true)
		}
		return Revision
	}

	differs, err := p.lookForDrift(ctx)
	switch {
	case immutable && fault.Is(err, fault.Denied):
		report.Error(p.Diags, call.Fail(ctx, "", &fault.Error{
			Cause: "It is immutable, and this plan may not read it, so whether to replace it cannot be decided.",
			Fix:   fmt.Sprintf("Let the planning identity read it, or pin it with `%s`.", p.kind.Pin),
		}))
	case immutable && differs && (p.refreshed || !updates):
		// Otherwise this may be the second plan of an update, which fails with a better message than Terraform's.
		p.Replace(p.Immutable, true)
	}
	// Any update compares again, and by then the source may have rotated.
	if differs || err != nil || updates {
		return Revision
	}
	return Nothing
}
