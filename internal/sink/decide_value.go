package sink

import (
	"slices"

	"terraform-provider-mayfly/internal/fault"
)

// This is the part of decide that says whether an update may write the value.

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
			return Nothing // The number stays known, so whatever reads the value back plans no change.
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
		return true // A first plan may have found every key, and a second must agree. The update refuses this object.
	}
	if !p.kind.Keyed && fault.Is(p.live.unread, fault.Denied) {
		return !p.prior.Stale && p.live.presence == same // The value is there, though it may not be read.
	}
	d := p.declared
	return p.live.unread == nil && !d.KeysUnknown && len(without(d.keys(), p.live.values.keys())) == 0
}

// writes warns of the keys that a write removes, and asks for a replacement if it changes an immutable object.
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
	// A second plan must not turn an update into a replacement. The update fails instead, with a clearer message than Terraform's.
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
	return s.kind.Keyed && !s.declared.ignored && !slices.Equal(s.declared.keys(), s.prior.ownedKeys())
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
