package sink

import (
	"slices"

	"terraform-provider-mayfly/internal/fault"
)

// writeFacts is all that an apply decides its write from. Its methods are pure.
type writeFacts struct {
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

// updateStep is what an update does once it has seen whose its object is. Unless it refuses or creates, it follows updateRules.
type updateStep struct {
	refusal  *fault.Error
	creates  bool
	intent   intent
	declared declaration
}

func (k Kind) updateStepOf(prior record, whole, visible declaration, found presence) updateStep {
	step, planned := updateStep{intent: intentOf(prior, visible), declared: visible}, prior.Plan.MayChange
	switch {
	case step.intent == rotate, step.intent == renew:
		// These write even a value that is ignored. They then remove no key, since the plan could not show that.
		step.declared.Content = whole.Content
	case step.intent == keepOrWrite && planned < Value:
		step.intent = recordPin // The plan found every key there, and showed no write.
	}
	planAllowsAnother := planned == Place || (step.intent.mayWrite() && (planned == Identity || !k.ShowsIdentity))
	switch {
	case found == same && prior.Plan.NeedsReplacement:
		step.refusal = needsReplacement()
	case found == same:
	case prior.Move.UnderWay():
		step.refusal = prior.Move.notFound()
	case planAllowsAnother:
		step.creates = true
	default:
		step.refusal = changedSincePlan()
	}
	return step
}

// unreadable reports whether there is a single value that may not be read. It is there all the same.
func (f writeFacts) unreadable() bool {
	return !f.kind.Keyed && fault.Is(f.live.unread, fault.Denied)
}

// createRules return what to write to an object that state does not describe.
func (f writeFacts) createRules() (Values, *fault.Error) {
	d, scope := f.declared, f.kind.Scope
	mayOverwrite := f.kind.mayOverwrite(d) || f.ownWork
	switch {
	case f.unreadable() && d.KeepExisting.ValueBool():
		return nil, nil
	case f.unreadable() && mayOverwrite && (scope == WholeObject || d.Pins.Set()):
		return d.Values, nil
	case f.live.unread != nil:
		return nil, fault.From(f.live.unread)
	case d.KeepExisting.ValueBool():
		return f.keepRule()
	}

	changes := d.Values.differingFrom(f.live.values)
	switch {
	case scope == SomeKeys:
		return f.spareOthersKeys(changes, nil)
	case mayOverwrite:
	case scope == WholeObject && (!f.adoptable || len(changes) > 0):
		return nil, f.kind.objectIsTaken(d.Name)
	case len(f.live.values) > 0 && len(changes) > 0:
		return nil, f.kind.valueIsTaken()
	}
	return changes, nil
}

// keepRule is keep_existing: values that belong together are all kept, or all written.
func (f writeFacts) keepRule() (Values, *fault.Error) {
	present := f.live.values.among(f.declared.keys())
	switch lacking := without(f.declared.keys(), present); {
	case len(lacking) == 0:
		return nil, nil
	case len(present) == 0:
		return f.declared.Values, nil
	default:
		return nil, keysAreMixed(present, lacking)
	}
}

// updateRules return what to write to the object that state describes.
func (f writeFacts) updateRules(intent intent) (Values, *fault.Error) {
	changes, refusal := f.wantedChanges(intent)
	if len(changes) > 0 && f.private.Move.spares(f.declared) {
		return nil, f.kind.differsAfterMove(changes.keys())
	}
	return changes, refusal
}

func (f writeFacts) wantedChanges(intent intent) (Values, *fault.Error) {
	d := f.declared
	// A pinned sink with a single value needs no right to read it.
	writesUnread := intent == rotate || intent == firstPin || (intent == renew && f.live.unread != nil)
	switch {
	case !intent.mayWrite(), intent == keepOrWrite && f.unreadable():
		return nil, nil
	case !f.kind.Keyed && writesUnread:
		return d.Values, nil
	case f.live.unread != nil:
		return nil, fault.From(f.live.unread)
	case intent == keepOrWrite:
		return f.keepRule()
	case !f.kind.Keyed:
		return d.Values.differingFrom(f.live.values), nil
	}

	changes := d.Values.differingFrom(f.live.values)
	for _, key := range f.live.values.among(d.dropped(f.private)) {
		changes[key] = nil
	}
	ours := f.private.ownedKeys()
	if f.kind.Scope == WholeObject || (f.private.Adopted && len(ours) == 0) {
		// Whoever owns the object, or has just imported it, gets a key by declaring it.
		ours = union(ours, d.keys())
	}
	return f.spareOthersKeys(changes, ours)
}

// spareOthersKeys keeps the changes from removing or replacing a key that is not ours.
func (f writeFacts) spareOthersKeys(changes Values, ours []string) (Values, *fault.Error) {
	var justClaimed, refused, contested []string
	for _, rival := range f.rivals {
		if !rival.guest {
			justClaimed = append(justClaimed, rival.keys...)
		}
	}
	ours = without(ours, f.live.marks.othersKeys(f.private.Mark), justClaimed)
	for _, key := range without(f.live.values.among(changes.keys()), ours) {
		// Skipping a key that was declared before would record a rotation that did not happen.
		keeps := f.declared.KeepExisting.ValueBool() && !slices.Contains(f.private.Keys, key)
		switch {
		case changes[key] == nil, keeps:
			delete(changes, key)
		case slices.Contains(justClaimed, key):
			contested = append(contested, key)
		case !f.declared.Overwrite.ValueBool():
			refused = append(refused, key)
		}
	}
	switch {
	case len(contested) > 0:
		return nil, keysAreContested(contested)
	case len(refused) > 0 && len(f.private.Carried) > 0:
		return nil, keysHoldOtherValues(refused)
	case len(refused) > 0:
		return nil, f.kind.keysAreTaken(refused)
	}
	return changes, nil
}

// altersValue reports whether the changes differ from the live values, as far as those are known.
func (f writeFacts) altersValue(changes Values) bool {
	return len(changes) > 0 && (f.live.unread != nil || len(changes.differingFrom(f.live.values)) > 0)
}

// keysAfterWrite gives Private's three lists of keys once an update has made the change.
func (f writeFacts) keysAfterWrite(intent intent, change Change) (keys, inherited, missing []string) {
	if removedDropped := intent.mayWrite() && intent != keepOrWrite && !f.declared.ignored; !removedDropped {
		inherited = without(f.private.ownedKeys(), change.Keys, f.declared.released())
	}
	undeclared := without(f.private.Missing, change.Keys)
	return change.Keys, inherited, without(f.private.Missing, change.Values.keys(), undeclared)
}

// marksAfterWrite says whose the object is after a write. A sink that may be a guest is
// one for as long as it writes no value and another resource's mark is there.
func (f writeFacts) marksAfterWrite(mayBeGuest bool, changes Values) (guest bool, marks Marks) {
	live, mark := f.live.marks, f.private.Mark
	switch {
	case mayBeGuest && len(changes) == 0 && len(live.otherHolders(f.kind.Scope, mark, f.declared.keys())) > 0:
		return true, Marks{Holder: live.Holder, Guest: mark}
	case live.Holder == mark:
		return false, Marks{Holder: mark, Guest: live.Guest}
	}
	return false, Marks{Holder: mark}
}
