package sink

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-mayfly/internal/fault"
)

// situation is all that a plan is decided from.
//
// Terraform plans again during apply, with no refresh, with fresh ephemeral values
// and without the first plan. It fails if the second plan contradicts the first, or
// turns an update into a replacement.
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
	// predecessor says that a create's object belongs to a resource in this state, such as the tainted one that it replaces.
	predecessor bool
	// predecessorRemoves says that destroying that resource removes the value, whatever this one would keep.
	predecessorRemoves bool

	live   reading // of the object that an update will meet
	target reading // of an object that the apply will take over
}

// decision is what a plan shows.
type decision struct {
	mayChange MayChange
	// replace lists the attributes that force Terraform to replace the object.
	replace path.Paths
	// needsReplacement says that the plan shows an update that will be refused if an argument does need a replacement.
	needsReplacement bool
	// checksMove says that the plan shows an update, which ends a move if it succeeds.
	checksMove bool
	// resends says that the number rises though the value stays, so that its receivers are sent it again.
	resends bool
	pinned  pinnedFate

	warnings []warning
	failure  *fault.Error
	// The plan also fails if the live object or the target refuses these.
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

// decide is the whole of a plan's logic. It reads nothing and changes nothing.
func decide(s situation) decision {
	p := decider{situation: s}
	if s.generated && !s.declared.Pins.Set() {
		p.warnOfGenerator()
	}
	switch {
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
	case !d.Pins.Set() || !d.Pins.known() || (p.prior != nil && p.prior.carrying):
		return unpinnedOrUnsure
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

// changesTarget reports whether a sink that deletes nothing is pointed at another target, or at another spelling of the same one.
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
	p.targetUse = Use{} // The predecessor's destroy may come first, and take an object that refuses writes with it.
	if p.declared.Pins.Set() && (p.predecessorRemoves || !p.declared.KeepExisting.ValueBool()) {
		p.warnOfNewValue("A resource in this state already has it, and this plan may replace or destroy that resource.")
	}
}

// takeOver foresees create's rules. It never fails for want of a read, since
// the same apply may make the object, its cluster, or the right to read it.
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

// goneUnnoticed reports whether a pinned value's object has gone or been replaced although no refresh saw it, as
// when this apply has replaced its namespace. The plan must then show an update, or nothing would make the object again.
// An update that was going to happen anyway deals with another's object by itself.
func (p *decider) goneUnnoticed() bool {
	otherwiseQuiet := !p.Updates && p.mayChange == Nothing
	return p.irreplaceable() && (p.live.presence == absent || (p.live.presence == another && otherwiseQuiet))
}

// replacement leaves the replacing to Terraform, so that prevent_destroy and
// create_before_destroy hold. Where it cannot, the plan shows an update that deletes nothing.
func (p *decider) replacement() {
	p.mayChange = Place
	// Terraform's replacement would destroy a pinned value even if an unknown argument turned out unchanged.
	needless := p.irreplaceable() && !p.mustReplace
	// The first plan of this apply may have shown an update, for that reason or because the provider was not configured.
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
		p.warnOfOthersKeys()
	}
	// Terraform drops the warnings of a replacement's create, so they are given here.
	if p.address != p.prior.address {
		p.takeOver()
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

// value returns Value if the apply might write the value.
func (p *decider) value() MayChange {
	d := p.declared
	switch p.intent() {
	case track:
		if p.prior.Move.spares(d) {
			p.checkMove()
			return Nothing
		}
		return p.tracking()
	case leaveAlone:
		p.checkPinnedKeys()
		p.warnOfMissingKeys()
		return Nothing
	case recordPin:
		if d.Pins.known() || p.prior.Move.spares(d) {
			return Nothing
		}
	case keepOrWrite:
		if d.Pins.known() && p.holdsEveryKey() {
			return Nothing // So whatever reads the value back stays known, and plans no change.
		}
		p.warnOfNothingToKeep(p.live)
	case firstPin:
		if p.live.presence != absent {
			p.warnOfOverwrite(p.live)
		}
		p.writes(p.live.unread != nil || d.KeysUnknown || len(p.differingKeys()) > 0, d.Pins.known())
	case renew:
		p.checkPinnedKeys()
		p.warnOfAge()
		p.writes(true, true)
		p.liveUse.Writing = true
	case rotate:
		p.writes(true, d.Pins.known())
		p.liveUse.Writing = d.Pins.known()
	}
	return Value
}

func (p *decider) holdsEveryKey() bool {
	if p.live.presence == another {
		return true // This may be a second plan, which must agree with the first. The update refuses another's object.
	}
	if !p.kind.Keyed && fault.Is(p.live.unread, fault.Denied) {
		return !p.prior.Stale && p.live.presence == same // The value is there, though it may not be read.
	}
	d := p.declared
	return p.live.unread == nil && !d.KeysUnknown && len(without(d.keys(), p.live.values.keys())) == 0
}

// writes foresees what any write does besides setting the declared values.
func (p *decider) writes(changes, certainly bool) {
	p.warnOfRemovals()
	p.warnOfDroppedMembers(p.live)
	if changes && p.immutable() {
		p.Replace(p.Immutable, certainly)
	}
}

func (p *decider) checkPinnedKeys() {
	d, keys := p.declared, p.prior.Keys
	if !p.kind.Keyed || d.ignored || !d.keysSettled() {
		return
	}
	if changed := slices.Concat(without(d.keys(), keys), without(keys, d.keys(), d.released())); len(changed) > 0 {
		p.failure = p.kind.keysChangedUnderPin(changed)
	}
}

func (p *decider) tracking() MayChange {
	d := p.declared
	if !d.known() {
		p.writes(true, true)
		return Value
	}
	updates := p.Updates || p.prior.Stale || p.prior.Unreceived || p.keysChange()

	differs := p.live.presence == absent
	p.liveUse.Tracking = true
	if keys := p.differingKeys(); p.live.unread == nil && len(keys) > 0 {
		differs, p.liveUse = true, d.trackingUse(p.live, keys)
		p.warnOfDrift(keys)
	}
	// With no refresh this may be the second plan of an update, which fails with a better message than Terraform's.
	p.writes(differs && (p.refreshed || !updates), true)
	if p.immutable() && fault.Is(p.live.unread, fault.Denied) {
		p.failure = p.kind.immutableAndUnreadable()
	}
	// Any update compares again, and by then the source may have rotated.
	if differs || p.live.unread != nil || updates {
		return Value
	}
	return Nothing
}

// keysChange reports whether other keys are declared than the sink owns. Only an update can record that.
func (s situation) keysChange() bool {
	return s.kind.Keyed && !s.declared.ignored && !slices.Equal(s.declared.keys(), s.prior.OwnedKeys.All())
}

// differingKeys lists the keys that a write would set or remove.
func (s situation) differingKeys() []string {
	return union(s.declared.Values.differingFrom(s.live.values).keys(), s.removedKeys())
}

func (s situation) removedKeys() []string {
	dropped := s.declared.dropped(s.prior.Private)
	if len(dropped) == 0 || s.live.unread != nil {
		return dropped
	}
	return without(s.live.values.among(dropped), s.live.marks.othersKeys(s.prior.Mark))
}

// trackingUse is the use of a tracking sink that changes the given keys.
func (d declaration) trackingUse(live reading, keys []string) Use {
	use := Use{Tracking: true, Writing: len(keys) > 0}
	if !d.Overwrite.ValueBool() {
		use.Replacing = live.values.among(keys)
	}
	return use
}
