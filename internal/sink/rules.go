package sink

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-mayfly/internal/fault"
)

// The rules say which values a write sends. They change nothing themselves.

// createRules apply to any object that state does not describe.
func (a *adapter[M, P]) createRules(ctx context.Context, object Object[M, P], in *Instance[M, P], d declaration) (Values, error) {
	whole, isWhole := object.(Whole[M, P])
	mayOverwrite := a.mayOverwrite(d)
	if isWhole {
		// Our own mark shows that our own request was sent twice.
		resent, err := whole.HasMark(ctx, in.Private.Mark)
		if err != nil {
			return nil, err
		}
		mayOverwrite = mayOverwrite || resent
	}

	live, err := object.Values(ctx)
	// A single value that may not be read is there all the same.
	switch unreadable := fault.Is(err, fault.Denied) && !a.kind.Keyed; {
	case unreadable && d.KeepExisting.ValueBool():
		return nil, nil
	case unreadable && mayOverwrite && (isWhole || d.Pins.Set()):
		return d.Values, nil
	case err != nil:
		return nil, err
	case d.KeepExisting.ValueBool():
		return keepRule(ctx, object, d, live)
	}

	changes := d.Values.differingFrom(live)
	switch {
	case isWhole && !mayOverwrite:
		adoptable, err := whole.Adoptable(ctx, in, d.Values)
		if err == nil && (!adoptable || len(changes) > 0) {
			err = object.Fail(ctx, a.objectIsTaken(d))
		}
		return changes, err
	case a.kind.Scope == CurrentValue && !mayOverwrite && len(live) > 0 && len(changes) > 0:
		return nil, object.Fail(ctx, &fault.Error{
			Cause: "It already holds another value, and `overwrite` is false. It was left untouched.",
			Fix:   fmt.Sprintf("To keep that value, set `keep_existing = true` and `%s`. To replace it, set `overwrite = true`.", a.kind.Pin),
		})
	case a.kind.Scope == SomeKeys:
		return a.spareOthersKeys(ctx, object, in, d, live, changes, nil)
	}
	return changes, nil
}

func (a *adapter[M, P]) mayOverwrite(d declaration) bool {
	return d.Overwrite.ValueBool() || (d.Overwrite.IsNull() && a.kind.Scope == CurrentValue)
}

func (a *adapter[M, P]) objectIsTaken(d declaration) *fault.Error {
	return &fault.Error{
		Cause: "It already exists, with other content or from another writer, and was left untouched.",
		Fix: fmt.Sprintf("To manage it as it is, `import` it with the ID %q, or set `keep_existing = true` and `%s`. To write over it, set `overwrite = true`. "+
			"If it is this resource's own predecessor, use a `moved` block, drop `create_before_destroy`, or give the new one another name.", d.Name, a.kind.Pin),
	}
}

// keepRule is keep_existing: values that belong together are all kept, or all written.
func keepRule[M, P any](ctx context.Context, object Object[M, P], d declaration, live Values) (Values, error) {
	present := live.among(d.keys())
	switch absent := without(d.keys(), present); {
	case len(absent) == 0:
		return nil, nil
	case len(present) == 0:
		return d.Values, nil
	default:
		return nil, object.Fail(ctx, &fault.Error{
			Cause: fmt.Sprintf("`keep_existing` is set, and it has only some of the declared keys: it has %s and lacks %s. "+
				"Values that belong together could end up mismatched, so it was left untouched.", ListKeys(present), ListKeys(absent)),
			Fix: "Give the keys that it lacks a resource of their own, or add them by hand.",
		})
	}
}

// updateRules apply to the object that state describes.
func (a *adapter[M, P]) updateRules(ctx context.Context, object Object[M, P], in *Instance[M, P], d declaration, intent intent) (Values, error) {
	switch {
	case !intent.mayWrite():
		return nil, nil
	case !a.kind.Keyed && (intent == rotate || intent == firstPin):
		return d.Values, nil // A pinned sink needs no right to read.
	}
	live, err := object.Values(ctx)
	switch {
	case intent == keepOrWrite && fault.Is(err, fault.Denied) && !a.kind.Keyed:
		return nil, nil
	case err != nil:
		return nil, err
	case intent == keepOrWrite:
		return keepRule(ctx, object, d, live)
	case !a.kind.Keyed:
		return d.Values.differingFrom(live), nil
	}

	changes := d.Values.differingFrom(live)
	for _, key := range live.among(d.dropped(in.Private)) {
		changes[key] = nil
	}
	ours := in.Private.ownedKeys()
	if a.kind.Scope == WholeObject || (in.Private.Adopted && len(ours) == 0) {
		// Whoever owns the object, or has just imported it, gets a key by declaring it.
		ours = union(ours, d.keys())
	}
	return a.spareOthersKeys(ctx, object, in, d, live, changes, ours)
}

// spareOthersKeys keeps the changes from removing or replacing a key that is not ours.
func (a *adapter[M, P]) spareOthersKeys(ctx context.Context, object Object[M, P], in *Instance[M, P], d declaration, live, changes Values, ours []string) (Values, error) {
	others, err := othersKeys(ctx, object, in)
	if err != nil {
		return nil, err
	}
	var justClaimed []string
	for _, rival := range a.run.rivals(a.store.Arguments(in.Model).Address, in.Private.Mark) {
		justClaimed = append(justClaimed, rival.keys...)
	}

	var refused, contested []string
	for _, key := range without(live.among(changes.keys()), without(ours, others, justClaimed)) {
		switch {
		case changes[key] == nil, d.KeepExisting.ValueBool():
			delete(changes, key)
		case slices.Contains(justClaimed, key):
			contested = append(contested, key)
		case !d.Overwrite.ValueBool():
			refused = append(refused, key)
		}
	}
	switch {
	case len(contested) > 0:
		return nil, object.Fail(ctx, &fault.Error{
			Cause: "Another resource in this run declares " + ListKeys(contested) + " with another value. Nothing was written.",
			Fix:   "Declare each key in one resource only.",
		})
	case len(refused) > 0:
		return nil, object.Fail(ctx, &fault.Error{
			Cause: "It already has " + ListKeys(refused) + " with another value, from another writer or resource. It was left untouched.",
			Fix: fmt.Sprintf("To keep what is there, set `keep_existing = true` and `%s`. To replace it, set `overwrite = true`. "+
				"If another resource declares the key, declare it in one only.", a.kind.Pin),
		})
	}
	return changes, nil
}

func othersKeys[M, P any](ctx context.Context, object Object[M, P], in *Instance[M, P]) ([]string, error) {
	if claimable, ok := object.(Claimable); ok {
		return claimable.OthersKeys(ctx, in.Private.Mark)
	}
	return nil, nil
}

func permits[M, P any](ctx context.Context, object Object[M, P], use Use) error {
	if guarded, ok := object.(Guarded); ok {
		return guarded.Permits(ctx, use)
	}
	return nil
}
