package sink

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/generated"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

// planner gathers the situation for one plan, and carries out the decision.
type planner[M, P any] struct {
	*adapter[M, P]
	*Planning[M, P]

	// These are the objects behind the situation's two readings, or nil.
	live, target Object[M, P]
}

func (a *adapter[M, P]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	in := a.instance(&resp.Diagnostics)
	hasPrivate := in.loadPrivate(ctx, req.Private)
	if req.Plan.Raw.IsNull() {
		a.planDestroy(ctx, in, req.State)
		return
	}
	a.cache.carriers.Planned(in.Private.Mark)
	// A create with private state is the second half of a replacement.
	if req.State.Raw.IsNull() && (len(in.Private.Carried) > 0 || a.cache.carriers.AnyIsTainted(ctx)) {
		refuseToLoseCarried(in.Diags)
		return
	}
	p := planner[M, P]{adapter: a, Planning: &Planning[M, P]{Instance: in}}
	p.Updates = !req.Plan.Raw.Equal(req.State.Raw)
	filledPlan, unknownBlocks := fillUnknownBlocks(req.Plan.Raw)
	req.Plan.Raw = filledPlan
	req.Config.Raw, _ = fillUnknownBlocks(req.Config.Raw)
	in.Config = a.cache.decoded.take(ctx, req.Config.Raw, req.Config, in.Diags)
	in.Prior = a.cache.decoded.take(ctx, req.State.Raw, req.State, in.Diags)
	proposed := in.Prior
	if p.Updates {
		proposed = managed.Decode[M](ctx, req.Plan, in.Diags)
	}
	if in.Diags.HasError() {
		return
	}
	in.Model = clone(proposed)
	ctx = a.doing(ctx, "plan", in.Model)
	declared := p.readDeclaration(ctx)
	if in.Diags.HasError() {
		return
	}
	p.keepComputed()
	if a.store.Plan(ctx, p.Planning); in.Diags.HasError() {
		return
	}

	// Terraform drops the warnings of the second half of a replacement.
	if in.Prior != nil || !hasPrivate {
		resp.RequiresReplace = p.carryOut(ctx, declared, decide(p.gather(ctx, declared)))
	}
	if in.Prior != nil {
		in.savePrivate(ctx, resp.Private)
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

// readDeclaration gives what the apply is to store.
func (p *planner[M, P]) readDeclaration(ctx context.Context) declaration {
	d := p.declare(p.Config, p.Diags)
	p.Private.Plan = planNotes{Null: d.Null, Keys: d.keys()}
	d = p.cache.validated.reveal(d, p.kind.Keyed)
	if d.Null && !d.ignored && p.Prior != nil {
		_, d.unfilled = p.cache.imported.Load(p.store.Arguments(p.Prior).Address)
		d.ignored = d.unfilled
	}
	if d.Null && !d.ignored && p.kind.mayBeEmpty() {
		p.store.Validate(p.Config, d.Content, p.Diags)
	}
	if p.Prior != nil && p.store.Arguments(p.Prior).carrying() && !p.Diags.HasError() {
		var refusal *fault.Error
		if d, refusal = p.kind.withCarried(d, p.Private.Carried); refusal != nil {
			report.Error(p.Diags, call.Fail(ctx, "", refusal))
		} else {
			p.store.Validate(p.Config, d.Content, p.Diags)
		}
		p.Carried = d.Values
	}
	return d
}

// keepComputed plans the life cycle's own attributes as they will be if no value changes.
func (p *planner[M, P]) keepComputed() {
	planned := p.store.Arguments(p.Model)
	if planned.Carry != nil && (p.Prior == nil || p.store.Arguments(p.Prior).carrying()) {
		planned.Carry.Carrying = types.BoolValue(false)
	} else if planned.Carry != nil {
		planned.Carry.Carrying = p.store.Arguments(p.Prior).Carry.Carrying // It is null in the state of an earlier release.
	}
	if p.Prior == nil {
		planned.Exposed, planned.MoveChecked = types.BoolNull(), types.BoolNull()
		return
	}
	prior := p.store.Arguments(p.Prior)
	planned.keepFrom(*prior.Common)
	if planned.Owner != nil {
		*planned.Owner = *prior.Owner
	}
}

// gather makes the reads that the decision depends on.
func (p *planner[M, P]) gather(ctx context.Context, d declaration) situation {
	s := situation{Outlook: p.Outlook, kind: p.kind, label: p.label(ctx, p.Model), address: p.store.Arguments(p.Model).Address, declared: d}
	s.generated = clients.Shared[generated.Passwords](p.Clients).In(d.Values.list())
	if p.Prior == nil {
		s.target = p.readTarget(ctx, s.address)
		for _, name := range append(s.target.marks.otherHolders(p.kind.Scope, "", d.keys()), s.address) {
			removes, inState := p.cache.inState.Load(name)
			s.predecessor = s.predecessor || inState
			s.predecessorRemoves = s.predecessorRemoves || removes == destroyRemoves(true)
		}
		return s
	}

	s.prior = new(p.recorded(ctx, p.Instance))
	if s.prior.carrying {
		s.target = p.readTarget(ctx, s.address)
		return s
	}
	cached, refreshed := p.cache.refreshes.Take(p.Private.Mark + " " + s.prior.address)
	s.refreshed = refreshed
	s.live = p.readLive(ctx, s, cached)
	if s.address != s.prior.address && (!s.changesTarget() || s.live.differsFromState()) {
		s.target = p.readTarget(ctx, s.address)
	}
	return s
}

// readLive reads the object that an update will meet, unless the refresh has done so.
func (p *planner[M, P]) readLive(ctx context.Context, s situation, cached refresh[M, P]) reading {
	ctx = p.doing(ctx, "read", p.Prior)
	var r reading
	switch {
	case s.changesTarget() && s.address != "":
		// The new target can be another spelling of the old one.
		if r = p.openLive(ctx, p.Instance, true); r.differsFromState() {
			return r
		}
	case cached.err != nil:
		return reading{presence: presenceOf(false, cached.err), unread: cached.err}
	case s.refreshed:
		p.live, r.presence = cached.object, same
	case len(s.replacing) == 0 || s.needsValues():
		r = p.openLive(ctx, p.atPrior(), s.irreplaceable() || s.prior.Move.UnderWay())
	default:
		return r
	}

	if r.unread == nil && s.needsValues() {
		if r.values, r.unread = p.live.Values(ctx); fault.Is(r.unread, fault.NotFound) {
			r.presence = absent
		}
	}
	if r.unread == nil && p.kind.Keyed && (s.mustReplace || s.intent().mayWrite()) {
		r.marks, r.unread = marksOn(ctx, p.live)
	}
	if r.presence != absent && s.needsValues() && s.intent() == track {
		reportUnread(r.unread, p.Diags)
	}
	return r
}

func (p *planner[M, P]) openLive(ctx context.Context, in *Instance[M, P], identify bool) reading {
	object, err := p.store.Open(ctx, in)
	if err != nil {
		return reading{unread: err}
	}
	if p.live = object; !identify {
		return reading{}
	}
	isSame, err := object.IsSame(p.Policy().WithShortDeadline(ctx), in)
	return reading{presence: presenceOf(isSame, err), unread: err}
}

// readTarget reads what is at the configured address, as a create would.
func (p *planner[M, P]) readTarget(ctx context.Context, address string) reading {
	if address == "" {
		return reading{}
	}
	ctx = p.Policy().WithShortDeadline(ctx)
	stateless := *p.Instance
	stateless.Prior = nil
	object, err := p.store.Open(ctx, &stateless)
	if err != nil {
		return reading{presence: absent} // The same apply may make the cluster or its kubeconfig.
	}
	p.target = object
	r, _ := readUndescribed(ctx, object)
	return r
}

// carryOut returns the attributes that force a replacement, if there is to be one.
func (p *planner[M, P]) carryOut(ctx context.Context, d declaration, decided decision) path.Paths {
	for _, w := range decided.warnings {
		p.Diags.AddWarning(w.summary, w.detail)
	}
	if decided.failure != nil {
		report.Error(p.Diags, call.Fail(ctx, "", decided.failure))
	}
	p.checkPermitted(ctx, p.live, decided.liveUse)
	p.checkPermitted(ctx, p.target, decided.targetUse)
	p.checkSharedGenerator(ctx, d, decided.pinned)
	if p.Prior == nil {
		return nil
	}

	planned := p.store.Arguments(p.Model)
	switch {
	case p.store.Arguments(p.Prior).carrying():
		planned.Number = types.Int64Unknown() // The value stays as it is, and so does its date.
	case decided.mayChange >= Value:
		planned.markUnknown()
	case decided.resends:
		planned.RaiseNumber(time.Now())
	}
	if planned.Owner != nil && decided.mayChange >= Identity {
		*planned.Owner = types.StringUnknown()
	}
	if planned.Receipt != nil && (decided.mayChange >= Value || decided.resends) {
		*planned.Receipt = types.StringUnknown()
	}
	if decided.checksMove {
		planned.MoveChecked = types.BoolValue(true)
	}
	p.store.MarkUnknown(p.Planning, decided.mayChange)
	p.Private.Plan.MayChange, p.Private.Plan.NeedsReplacement = decided.mayChange, decided.needsReplacement
	return decided.replace
}

func (p *planner[M, P]) checkSharedGenerator(ctx context.Context, d declaration, fate pinnedFate) {
	if fate == unpinnedOrUnsure {
		return
	}
	object := cmp.Or(p.target, p.live)
	plan := pinnedPlan{label: p.label(ctx, p.Model), declared: d, writes: fate == written, live: func() Values {
		if object == nil {
			return nil
		}
		// Another resource's plan may ask, after this one has ended.
		values, err := object.Values(context.WithoutCancel(ctx))
		if err != nil {
			return nil
		}
		return values
	}}
	if carried := p.Carried; carried != nil { // d has these in place of the configured values.
		plan.declared, plan.live = p.declare(p.Config, p.Diags), func() Values { return carried }
	}
	if refusal := p.run.pinned.add(plan, p.Clients); refusal != nil {
		report.Error(p.Diags, call.Fail(ctx, "", refusal))
	}
}

// checkPermitted fails the plan only for a refusal. The apply reports any failure to read.
func (p *planner[M, P]) checkPermitted(ctx context.Context, object Object[M, P], use Use) {
	if err := permits(ctx, object, use); fault.HasCode(err, CodeRefused) {
		report.Error(p.Diags, err)
	}
}
