package sink

import (
	"cmp"
	"fmt"

	"terraform-provider-mayfly/internal/fault"
)

// A sink that is moved from another provider's resource takes over a copy of a
// value. Until the move is over, it neither writes that copy nor creates it anew.

// Move is the record of such a move. It is zero once the move is over.
type Move struct {
	Stage moveStage `json:"stage,omitempty"`
	// From says where the old state had the object, such as "account 123456789012, region eu-west-1".
	From string `json:"from,omitempty"`
	// Version is the object's version in the old state, if that has one.
	Version string `json:"version,omitempty"`
}

// moveStage says when a move will be over. A successful update always ends it. A move may need no update,
// though, and only a refresh can then save anything. So the first refresh notes the object, and the next run's ends the move.
type moveStage string

const (
	// unseen lasts until a refresh finds the object.
	unseen moveStage = "unseen"
	// seen lasts for the rest of that refresh's run, and through later runs that are still carrying a value.
	seen moveStage = "seen"
	// unchecked lasts until an update succeeds.
	unchecked moveStage = "unchecked"
)

// UnderWay reports whether the move is not over yet.
func (m Move) UnderWay() bool {
	return m.Stage != ""
}

// Compare is for a store's Refresh. If the object was edited since the old state was saved, only an update
// ends the move. Otherwise an apply that failed before that update would let the next run undo the edit.
func (m *Move) Compare(liveVersion string) {
	if m.Version != "" && m.Version != liveVersion {
		m.NeedsUpdate()
	}
}

// NeedsUpdate keeps a move that is under way from ending without an update.
func (m *Move) NeedsUpdate() {
	if m.UnderWay() {
		m.Stage = unchecked
	}
}

// spares reports whether the sink must leave the live value as it is.
func (m Move) spares(d declaration) bool {
	return m.UnderWay() && !d.Overwrite.ValueBool() && !d.Overwrite.IsUnknown()
}

// move is a plan's decision while a move is under way.
func (p *decider) move() {
	switch m := p.prior.Move; {
	case p.live.differsFromState():
		p.refuseMove(m.notFound())
	case p.mustReplace:
		p.refuseMove(m.cannotReplace())
	default:
		p.mayChange = p.value()
	}
	// Only `overwrite` can have led to a replacement that is certain now, of an immutable object that is known to differ.
	overwrites := p.failure == nil && p.mustReplace && p.refreshed && p.declared.known()
	switch {
	case overwrites:
		p.mayChange, p.replace = Place, p.replacing
	case len(p.replacing) > 0:
		p.needsReplacement = true
	}
	switch {
	case p.address == "":
		p.mayChange = Place
	case p.NewVersion:
		p.mayChange = max(p.mayChange, Version)
	}
	// A plan with no refresh may be the second of an apply, and must then agree with the first.
	p.checksMove = p.checksMove || p.Updates || p.mayChange > Nothing || !p.refreshed
}

// checkMove is a plan's decision for a tracking sink that must spare the live value.
func (p *decider) checkMove() {
	d := p.declared
	p.liveUse.Tracking = true
	if !d.known() || p.live.unread != nil {
		p.checksMove = true
		return
	}
	if keys := p.differingKeys(); len(keys) > 0 {
		p.refuseMove(p.kind.differsAfterMove(keys))
	}
	p.checksMove = p.prior.Move.Stage == unchecked || p.prior.Stale || p.keysChange()
}

// refuseMove fails the plan, unless this may be the plan that Terraform makes during apply. The update
// then refuses instead, because a failed update can record that the move is not over, and a failed plan cannot.
func (p *decider) refuseMove(failure *fault.Error) {
	if p.refreshed || p.prior.Move.Stage != seen {
		p.failure = failure
	}
}

func (k Kind) differsAfterMove(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "The live object differs from the configuration in " + k.describe(keys) + ", and a move never writes. It was left untouched.",
		Fix: fmt.Sprintf("Correct `%[1]s` to match the live object. To leave the live value alone, add `%[1]s` to `ignore_changes`. "+
			"To write over it, set `overwrite = true`.", k.Value),
	}
}

func (m Move) notFound() *fault.Error {
	return &fault.Error{
		Kind: fault.NotFound,
		Cause: "The old state had it in " + cmp.Or(m.From, "the place that its ID names") +
			". This provider does not find that object where it is configured to look, and a move never creates one.",
		Fix: "Give the mayfly provider the same account, role, region and cluster as the provider that it moves from. " +
			"If the object is gone for good, remove the resource with `state rm`, and the next apply creates it.",
	}
}

func (m Move) cannotReplace() *fault.Error {
	return &fault.Error{
		Cause: "The old state had it in " + cmp.Or(m.From, "the place that its ID names") +
			". The configuration names another object, or changes what cannot change in place, and a move never replaces.",
		Fix: "Check the mayfly provider's region, and keep the resource's arguments as they were. Change them once the move is applied.",
	}
}

func moveIsUnchecked() *fault.Error {
	return &fault.Error{
		Cause: "No apply has checked it since its `moved` block, so it may hold a value that no configuration has.",
		Fix: "Restore the commit that has the resource, and apply. To go back to the old resource instead, " +
			"remove this one with `state rm`, which leaves the object, and import it there.",
	}
}
