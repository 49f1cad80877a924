package sink

import (
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-mayfly/internal/fault"
)

// situation is all that a plan is decided from.
//
// Terraform plans each changed resource a second time, during apply. That "second plan" has
// no refresh, has fresh ephemeral values, and cannot see the first. The apply fails if it
// contradicts a value that the first plan knew, or turns an update into a replacement.
type situation struct {
	Outlook

	kind     Kind
	label    string // of the object that the configuration names
	address  string // likewise; "" if it is not known
	declared declaration
	// generated says that the value holds a password that this run has generated.
	generated bool

	prior *record // nil for a create
	// refreshed is false during apply, and under -refresh=false.
	refreshed bool
	// predecessor says that another resource in this state already has the object that is to be
	// created. Usually that is the tainted resource that this one replaces.
	predecessor bool
	// predecessorRemoves says that destroying that resource removes the value, so `keep_existing` would find nothing.
	predecessorRemoves bool

	live   reading // of the object that an update will meet
	target reading // of an object that the apply will take over
}

// decision is what a plan shows.
type decision struct {
	mayChange MayChange
	// replace lists the attributes that force Terraform to replace the object.
	replace path.Paths
	// needsReplacement says that a replacement may be needed, but the plan can only show an update.
	// That update refuses, unless the old object has gone by then.
	needsReplacement bool
	// checksMove says that the plan shows an update, which ends a move if it succeeds.
	checksMove bool
	// resends says that the number rises though the value stays, so that its receivers are sent it again.
	resends bool
	pinned  pinnedFate

	warnings []warning
	failure  *fault.Error
	// These say what the apply will do to each object, so that the plan can fail if a store would refuse it.
	liveUse, targetUse Use
}

// pinnedFate is what the apply does with a pinned sink's configured value.
type pinnedFate int

const (
	unpinnedOrUnsure pinnedFate = iota
	written
	notWritten
)

type warning struct{ summary, detail string }

// decider is a decision in the making.
type decider struct {
	situation
	decision
}

// decide says what a plan shows. It reads nothing and changes nothing.
func decide(s situation) decision {
	p := decider{situation: s}
	if s.generated && !s.declared.Pins.Set() {
		p.warnOfGenerator()
	}
	if s.declared.unfilled {
		p.warnOfNoValueYet()
	}
	switch {
	case s.declared.Null && !s.declared.ignored && !s.kind.mayBeEmpty():
		p.failure = s.kind.valueIsNull(s.label)
		return p.decision
	case s.prior == nil:
		p.create()
	case s.prior.carrying:
		p.carry()
	case s.prior.Move.UnderWay():
		p.move()
	default:
		p.update()
	}
	if s.prior != nil && s.prior.Unreceived {
		p.warnOfNoReceipt()
		p.resends = p.mayChange < Value
	}
	p.pinned = p.pinnedFate()
	return p.decision
}

func (p *decider) pinnedFate() pinnedFate {
	d := p.declared
	switch {
	case !d.Pins.Set() || !d.Pins.known():
		return unpinnedOrUnsure
	case p.prior != nil && p.prior.carrying:
		return notWritten
	case p.prior == nil && d.KeepExisting.ValueBool() && !p.predecessorRemoves && len(p.target.values.among(d.keys())) > 0:
		return notWritten
	case p.prior == nil, len(p.replace) > 0, p.mayChange >= Value && p.intent().mayWrite():
		return written
	case p.mayChange < Value:
		return notWritten
	}
	return unpinnedOrUnsure
}

func (s situation) intent() intent {
	return intentOf(*s.prior, s.declared)
}

// changesTarget reports whether the sink names its object differently, with no replacement.
// The new name may be another object, or another spelling of the same one, such as its ARN.
func (s situation) changesTarget() bool {
	return len(s.replacing) == 0 && s.address != s.prior.address
}

// irreplaceable reports whether the value is pinned or ignored, and so cannot be had from the configuration again.
func (s situation) irreplaceable() bool {
	return s.prior.pins.Set() || s.declared.Pins.Set() || s.declared.ignored
}

// needsValues says whether the decision depends on the live values. A quiet pinned sink reads none.
func (s situation) needsValues() bool {
	if s.mustReplace {
		return false
	}
	d, drops := s.declared, len(s.declared.dropped(s.prior.Private)) > 0
	switch s.intent() {
	case track, renew:
		return d.known() || drops
	case rotate:
		return drops || s.kind.KeysIn != nil
	case keepOrWrite, firstPin:
		return true
	default:
		return false
	}
}

func (p *decider) create() {
	if p.takeOver(); !p.predecessor {
		return
	}
	p.targetUse = Use{} // An object that refuses writes may be deleted with the predecessor before this create runs.
	if p.declared.Pins.Set() && (p.predecessorRemoves || !p.declared.KeepExisting.ValueBool()) {
		p.warnOfNewValue("A resource in this state already has it, and this plan may replace or destroy that resource.")
	}
}

// takeOver warns of what createRules will do to an object that is already there. A failed read does
// not fail the plan, since the same apply may make the object, its cluster, or the right to read it.
func (p *decider) takeOver() {
	d, target := p.declared, p.target
	if target.presence == absent || fault.Is(target.unread, fault.Unconfigured) || p.address == "" {
		return
	}
	if !p.predecessor && len(target.marks.otherHolders(p.kind.Scope, "", d.keys())) > 0 {
		p.warnOfAnothersMark()
	}
	keeps := d.KeepExisting.ValueBool() && len(target.values.among(d.keys())) > 0
	p.targetUse.Writing = target.unread == nil && !keeps && len(d.Values.differingFrom(target.values)) > 0

	switch {
	case d.KeepExisting.ValueBool():
		p.warnOfNothingToKeep(target)
	case d.Overwrite.IsUnknown(), d.Overwrite.IsNull() && p.kind.Scope == CurrentValue:
		p.warnOfOverwrite(target)
	case d.Overwrite.ValueBool() && p.kind.Scope != CurrentValue:
		p.warnOfOverwrite(target)
	}
	if !keeps && p.kind.mayOverwrite(d) {
		p.warnOfDroppedMembers(target)
	}
}

func (p *decider) update() {
	changesTarget := p.changesTarget()
	if !p.mustReplace && (!changesTarget || !p.live.differsFromState()) {
		p.mayChange = p.value()
	}
	switch {
	case len(p.replacing) > 0:
		p.replacement()
	case changesTarget:
		p.newTarget()
	case p.goneUnnoticed():
		p.mayChange = Place
		p.warnOfNewValue("It has been deleted, or replaced by another.")
	case p.PlaceUnknown && (p.Updates || p.mayChange > Nothing):
		p.mayChange = Place
		if p.irreplaceable() {
			p.warnOfNewValue("The provider's settings are not known yet, and may turn out to name another place.")
		}
	case p.mayChange == Value && p.prior.Stale:
		p.mayChange = Identity // The refresh could not tell whether the object is still there.
	case p.NewVersion:
		p.mayChange = max(p.mayChange, Version)
	}
}

// goneUnnoticed reports whether a pinned sink's object has gone since the last refresh, for instance because
// this apply has replaced its namespace. The plan must then show an update, or nothing would make the object again.
// Another object under the same name counts only if no update is planned yet, since an update checks for that itself.
func (p *decider) goneUnnoticed() bool {
	otherwiseQuiet := !p.Updates && p.mayChange == Nothing
	return p.irreplaceable() && (p.live.presence == absent || (p.live.presence == another && otherwiseQuiet))
}

// replacement asks Terraform to replace the object, so that prevent_destroy and create_before_destroy hold.
// Where asking would be unsafe, the plan shows an update that deletes nothing.
func (p *decider) replacement() {
	p.mayChange = Place
	// Terraform's replacement would destroy a pinned value even if an unknown argument turned out unchanged.
	needless := p.irreplaceable() && !p.mustReplace
	// If this is a second plan, the first may have shown an update: for the reason above, or because the provider was not configured.
	mayBeSecondPlan := !p.refreshed && (p.irreplaceable() || p.prior.Stale)
	disposes := p.Disposable && p.replacing.Contains(p.Immutable)
	p.needsReplacement = !disposes && (needless || mayBeSecondPlan)

	switch {
	case p.needsReplacement && !p.mustReplace:
		p.warnOfUnknownReplacement()
	case p.needsReplacement:
		p.warnOfUnshownReplacement()
	case p.prior.Guest && p.kind.Scope == WholeObject && p.address == p.prior.address:
		p.failure = guestCannotReplace()
	default:
		p.replace = p.replacing
		if p.irreplaceable() {
			p.warnOfNewValue("This plan replaces it.")
		}
		p.checkOthersKeys()
	}
	// Terraform drops the warnings of a replacement's create, so they are given here.
	if p.address != p.prior.address {
		p.takeOver()
	}
}

// checkOthersKeys lets a replacement delete the keys that other resources keep in the object only under `overwrite`.
func (p *decider) checkOthersKeys() {
	others := p.live.marks.othersKeys(p.prior.Mark)
	switch {
	case p.kind.Scope != WholeObject || len(others) == 0:
	case p.declared.Overwrite.ValueBool():
		p.warn("Replacing "+p.prior.label+" deletes other resources' keys", keysWouldGo(others).Cause)
	default:
		p.failure = keysWouldGo(others)
	}
}

func (p *decider) newTarget() {
	p.mayChange = Place
	if p.live.differsFromState() {
		p.takeOver()
	}
	switch {
	case !p.irreplaceable():
	case p.address == "":
		p.warnOfNewValue("Its target is not known yet. If that turns out unchanged, the value is left alone. Otherwise it is written there as on a create.")
	case p.live.presence != same:
		p.warnOfNewValue("Its target has changed. Unless that is another spelling of the same one, the apply writes there as on a create.")
	}
}
