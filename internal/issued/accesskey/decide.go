package accesskey

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/managed"
)

// situation is all that a plan decides from.
type situation struct {
	prior   *model // nil for a create
	planned *model // the configuration, with its defaults
	private privateState
	// refreshed is false under -refresh=false, and when Terraform plans again during apply.
	refreshed bool
	seen      reading
}

// reading is what the plan has read by itself. The zero value is nothing.
type reading struct {
	keyLost   bool   // the secret in state no longer holds a key of the user
	heldID    string // the key in the planned members, if they are new to the resource
	userHasIt answer // whether that key is one of the planned user's
	denied    bool   // the planned members may not be read
	marked    bool   // they have another resource's mark

	keyMissing         bool // the user does not have the key that was moved
	contradictsCarried bool // the planned members hold other values than the carried key's
}

// answer is maybe where it depends on something that is not known yet.
type answer int

const (
	no answer = iota
	maybe
	yes
)

type action int

const (
	nothing action = iota
	create
	update
	replace
)

// previousFate is what a plan shows for previous_id.
type previousFate int

const (
	previousStays previousFate = iota
	previousUnknown
	previousNone
)

// mayChange is how much a plan leaves unknown, and so how much its apply may do.
type mayChange int

const (
	leavesKey    mayChange = iota
	storesKey              // the version and the age
	mayChangeKey           // the key's ID too: only then may the apply issue or adopt one
)

type decision struct {
	action    action
	mayChange mayChange
	previous  previousFate
	warnings  []warning
}

// decide is the life cycle. Whatever it shows as known stays so once the
// unknown arguments are known, since Terraform plans again during apply.
func decide(s situation) decision {
	if s.prior == nil {
		return decision{create, mayChangeKey, previousNone, s.warningsOfPlace()}
	}
	d := decision{action: update, mayChange: s.mayChange()}
	d.previous = s.fateOfPrevious(d.mayChange == mayChangeKey)
	switch {
	case s.carries():
		// A new user is refused, so the key stays whatever turns out.
	case s.planned.User.IsUnknown():
		d.warnings = []warning{userUnknown}
	case s.hasNewUser() && s.refreshed:
		return decision{replace, mayChangeKey, d.previous, s.warningsOfPlace()}
	case s.hasNewUser():
		// Terraform may be planning again, and would refuse an update that turned into a replacement.
		return decision{update, mayChangeKey, d.previous, []warning{userChangedUnrefreshed}}
	case d.mayChange == leavesKey && !s.changesInPlace():
		d.action = nothing
	}
	d.warnings = slices.Concat(d.warnings, s.warningsOfKey(), s.warningsOfPlace())
	return d
}

func (s situation) mayChange() mayChange {
	switch {
	case s.carries(), s.prior.isJustImported() && s.seen.userHasIt == yes && s.seen.heldID == s.prior.ID.ValueString():
		return storesKey
	case s.hasNewPlace(), s.rotates() != no, s.private.needsApply(), s.seen.keyLost:
		return mayChangeKey
	}
	return leavesKey
}

func (s situation) hasNewUser() bool {
	return !s.planned.User.Equal(s.prior.User)
}

// hasNewPlace reports whether the key may go to members that the resource has not written for this user.
func (s situation) hasNewPlace() bool {
	return s.prior == nil || s.hasNewUser() || !s.planned.storesLike(s.prior)
}

// changesInPlace reports whether anything changes that leaves the key as it is.
func (s situation) changesInPlace() bool {
	now, before := s.planned, s.prior
	same := now.Status.Equal(before.Status) && now.KeepPrevious.Equal(before.KeepPrevious) &&
		now.RotateAfter.Equal(before.RotateAfter) && now.Overlap.Equal(before.Overlap) &&
		now.KeepExisting.Equal(before.KeepExisting) && now.Overwrite.Equal(before.Overwrite)
	return !same || (s.endsOverlap() != no && !before.PreviousID.IsNull())
}

// rotates says whether a new key is asked for. The first `rotation` after an import or a move is only recorded.
func (s situation) rotates() answer {
	if s.prior.isJustImported() || s.private.Rotated {
		return no
	}
	changed := no
	if s.planned.Rotation.IsUnknown() {
		changed = maybe
	} else if !s.planned.Rotation.Equal(s.prior.Rotation) {
		changed = yes
	}
	return max(changed, hasRunOut(s.private.Due, s.planned.RotateAfter))
}

// endsOverlap says whether the key in the prior state's previous_id is to be deleted.
func (s situation) endsOverlap() answer {
	switch {
	case s.planned.dropsPrevious():
		return yes
	case s.planned.KeepPrevious.IsUnknown():
		return maybe
	}
	return hasRunOut(s.private.OverlapDue, s.planned.Overlap)
}

func hasRunOut(due managed.Due, planned types.String) answer {
	switch {
	case !due.Holds(planned):
		return no
	case planned.IsUnknown():
		return maybe
	}
	return yes
}

// fateOfPrevious lets only a rotation that was asked for delete the key in use.
// A key that is issued as a repair leaves that to a later plan, which shows it.
func (s situation) fateOfPrevious(keyMayChange bool) previousFate {
	switch ends := s.endsOverlap(); {
	case s.rotates() == yes && s.planned.dropsPrevious(), !keyMayChange && ends == yes:
		return previousNone
	case keyMayChange, ends == maybe:
		return previousUnknown
	}
	return previousStays
}

// warningsOfKey says what the plan's own lines do not.
func (s situation) warningsOfKey() (warnings []warning) {
	add := func(w warning, applies bool) {
		if applies {
			warnings = append(warnings, w)
		}
	}
	notHeld := s.seen.heldID != s.prior.ID.ValueString()
	unstored := s.private.Unstored || s.seen.keyLost
	if s.prior.isJustImported() {
		// No refresh has looked in the secret, since the state did not name it.
		unstored = notHeld && !s.mustKeepKey() && !s.carries()
	}
	add(keyUnstored, unstored)
	moves := !s.prior.isJustImported() && !s.planned.namesSecretOf(s.prior)
	add(secretChanges, moves && notHeld && !unstored && !s.meetsSiblingsKey())
	add(alreadyRotated, !unstored && s.private.Rotated)
	add(rotationDue, s.rotates() != no && s.private.Due.Holds(s.planned.RotateAfter))
	add(noOverlap, s.rotates() != no && (s.planned.dropsPrevious() || s.planned.KeepPrevious.IsUnknown()))
	add(overlapOver, s.private.OverlapDue.Holds(s.planned.Overlap))
	return warnings
}

// warningsOfPlace is about what the planned members already hold.
func (s situation) warningsOfPlace() []warning {
	startsAfresh := s.prior == nil || s.hasNewUser()
	switch {
	case s.seen.heldID != "" && s.seen.userHasIt == no:
		return []warning{writesOverKey}
	case startsAfresh && (s.seen.userHasIt == yes || (s.seen.denied && s.seen.marked)):
		return []warning{sharesKey}
	case !startsAfresh && s.meetsSiblingsKey():
		return []warning{siblingsKey}
	}
	return nil
}

// meetsSiblingsKey reports whether the key is to move to members that hold the user's other key.
func (s situation) meetsSiblingsKey() bool {
	own := []string{s.prior.ID.ValueString(), s.prior.PreviousID.ValueString()}
	return !s.prior.isJustImported() && s.seen.userHasIt == yes && !slices.Contains(own, s.seen.heldID)
}
