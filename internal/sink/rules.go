package sink

import (
	"slices"

	"terraform-provider-mayfly/internal/fault"
)

// encounter is all that an apply decides its write from. Its methods are pure.
type encounter struct {
	kind     Kind
	declared declaration
	private  Private
	live     reading
	// rivals are what other resources have written to the object in this run.
	rivals []claim

	// adoptable is Whole.Adoptable's answer.
	adoptable bool
	// ownWork says that the object is this create's own work, because its request was sent twice.
	ownWork bool
}

func (k Kind) mayOverwrite(d declaration) bool {
	return d.Overwrite.ValueBool() || (d.Overwrite.IsNull() && k.Scope == CurrentValue)
}

// unreadable reports whether there is a single value that may not be read. It is there all the same.
func (e encounter) unreadable() bool {
	return !e.kind.Keyed && fault.Is(e.live.unread, fault.Denied)
}

// createRules return what to write to an object that state does not describe.
func (e encounter) createRules() (Values, *fault.Error) {
	d, scope := e.declared, e.kind.Scope
	mayOverwrite := e.kind.mayOverwrite(d) || e.ownWork
	switch {
	case e.unreadable() && d.KeepExisting.ValueBool():
		return nil, nil
	case e.unreadable() && mayOverwrite && (scope == WholeObject || d.Pins.Set()):
		return d.Values, nil
	case e.live.unread != nil:
		return nil, fault.From(e.live.unread)
	case d.KeepExisting.ValueBool():
		return e.keepRule()
	}

	changes := d.Values.differingFrom(e.live.values)
	switch {
	case scope == SomeKeys:
		return e.spareOthersKeys(changes, nil)
	case mayOverwrite:
	case scope == WholeObject && (!e.adoptable || len(changes) > 0):
		return nil, e.kind.objectIsTaken(d.Name)
	case len(e.live.values) > 0 && len(changes) > 0:
		return nil, e.kind.valueIsTaken()
	}
	return changes, nil
}

// keepRule is keep_existing: values that belong together are all kept, or all written.
func (e encounter) keepRule() (Values, *fault.Error) {
	present := e.live.values.among(e.declared.keys())
	switch lacking := without(e.declared.keys(), present); {
	case len(lacking) == 0:
		return nil, nil
	case len(present) == 0:
		return e.declared.Values, nil
	default:
		return nil, keysAreMixed(present, lacking)
	}
}

// updateRules return what to write to the object that state describes.
func (e encounter) updateRules(intent intent) (Values, *fault.Error) {
	d := e.declared
	// A pinned sink with a single value needs no right to read it.
	writesUnread := intent == rotate || intent == firstPin || (intent == renew && e.live.unread != nil)
	switch {
	case !intent.mayWrite(), intent == keepOrWrite && e.unreadable():
		return nil, nil
	case !e.kind.Keyed && writesUnread:
		return d.Values, nil
	case e.live.unread != nil:
		return nil, fault.From(e.live.unread)
	case intent == keepOrWrite:
		return e.keepRule()
	case !e.kind.Keyed:
		return d.Values.differingFrom(e.live.values), nil
	}

	changes := d.Values.differingFrom(e.live.values)
	for _, key := range e.live.values.among(d.dropped(e.private)) {
		changes[key] = nil
	}
	ours := e.private.ownedKeys()
	if e.kind.Scope == WholeObject || (e.private.Adopted && len(ours) == 0) {
		// Whoever owns the object, or has just imported it, gets a key by declaring it.
		ours = union(ours, d.keys())
	}
	return e.spareOthersKeys(changes, ours)
}

// spareOthersKeys keeps the changes from removing or replacing a key that is not ours.
func (e encounter) spareOthersKeys(changes Values, ours []string) (Values, *fault.Error) {
	var justClaimed, refused, contested []string
	for _, rival := range e.rivals {
		if !rival.guest {
			justClaimed = append(justClaimed, rival.keys...)
		}
	}
	ours = without(ours, e.live.marks.othersKeys(e.private.Mark), justClaimed)
	for _, key := range without(e.live.values.among(changes.keys()), ours) {
		// Skipping a key that was declared before would record a rotation that did not happen.
		keeps := e.declared.KeepExisting.ValueBool() && !slices.Contains(e.private.Keys, key)
		switch {
		case changes[key] == nil, keeps:
			delete(changes, key)
		case slices.Contains(justClaimed, key):
			contested = append(contested, key)
		case !e.declared.Overwrite.ValueBool():
			refused = append(refused, key)
		}
	}
	switch {
	case len(contested) > 0:
		return nil, keysAreContested(contested)
	case len(refused) > 0:
		return nil, e.kind.keysAreTaken(refused)
	}
	return changes, nil
}

// altersValue reports whether the changes differ from the live values, as far as those are known.
func (e encounter) altersValue(changes Values) bool {
	return len(changes) > 0 && (e.live.unread != nil || len(changes.differingFrom(e.live.values)) > 0)
}

// standing says whose the object is after a write. A sink that may be a guest is
// one for as long as it writes no value and another resource's mark is there.
func (e encounter) standing(mayBeGuest bool, changes Values) (guest bool, marks Marks) {
	live, mark := e.live.marks, e.private.Mark
	switch {
	case mayBeGuest && len(changes) == 0 && len(live.hosts(e.kind.Scope, mark, e.declared.keys())) > 0:
		return true, Marks{Holder: live.Holder, Guest: mark}
	case live.Holder == mark:
		return false, Marks{Holder: mark, Guest: live.Guest}
	}
	return false, Marks{Holder: mark}
}
