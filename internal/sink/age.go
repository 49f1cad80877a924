package sink

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
)

// followChanges brings `changed_at`, `number` and the missing keys up to date with what
// has happened to the object since state was saved. It makes no call while the version
// is the one that was last seen, and no read that it needs can fail the plan.
func (a *adapter[M, P]) followChanges(ctx context.Context, object Object[M, P], in *Instance[M, P]) {
	age, recorded := a.store.Arguments(in.Model).Common, a.store.Arguments(in.Prior).Version
	current, err := object.Version(ctx, in)
	if err != nil {
		return
	}
	versioned, hasHistory := object.(Versioned)
	seen := cmp.Or(in.Private.Seen, recorded, current)
	if age.ChangedAt.IsNull() {
		a.date(ctx, object, in, cmp.Or(recorded, current))
		if !hasHistory {
			seen = current
		}
	}
	in.Private.Seen = seen

	switch {
	case !hasHistory:
		if current != seen {
			age.valueChanged(time.Now(), &in.Private, nil, nil, nil)
			in.Private.Seen = current
		}
		if live, err := object.Values(ctx); err == nil {
			in.Private.Missing = without(in.Private.Keys, live.keys())
		}
	case current != seen || len(in.Private.Missing) > 0 || in.Private.Unchecked:
		a.compareVersions(ctx, object, versioned, in, current)
	}
}

// date gives an age to a value that the sink did not write, or wrote before it kept one.
func (a *adapter[M, P]) date(ctx context.Context, object Object[M, P], in *Instance[M, P], version string) {
	age := a.store.Arguments(in.Model).Common
	made, err := object.Date(ctx, version)
	if err == nil {
		age.Dated(made)
		return
	}
	if age.Number.IsNull() {
		age.RaiseNumber(time.Now())
	}
	if !age.RotateAfter.IsNull() {
		in.Diags.AddWarning("The age of "+a.label(ctx, in.Model)+" is not known", fault.From(err).Error()+
			"\n\n`rotate_after` has no effect until a plan can read the date, or a new pin writes a value.")
	}
}

// compareVersions compares the sink's own keys, in memory, in the current version and in the one that was last seen.
func (a *adapter[M, P]) compareVersions(ctx context.Context, object Object[M, P], versioned Versioned, in *Instance[M, P], current string) {
	age, keys := a.store.Arguments(in.Model).Common, in.Private.Keys
	if !a.kind.Keyed {
		keys = []string{OnlyKey}
	}
	var before Values
	now, err := versioned.ValuesAt(ctx, current)
	in.Private.Unchecked = a.kind.Keyed && err != nil
	if err == nil {
		if a.kind.Keyed {
			in.Private.Missing = without(keys, now.keys())
		}
		before, err = versioned.ValuesAt(ctx, in.Private.Seen)
	}

	changed := slices.DeleteFunc(now.among(keys), func(key string) bool { return bytes.Equal(now[key], before[key]) })
	switch {
	case current == in.Private.Seen:
	case err != nil:
		age.RaiseNumber(time.Now())
		in.Diags.AddWarning("Cannot tell whether a value has changed", "Another version of "+a.label(ctx, in.Model)+
			" is current, and the two cannot be compared. `number` rises in case the value differs, and `changed_at` stays.\n\n"+fault.From(err).Error())
		// After a passing failure, the next refresh compares them again.
		if fault.Is(err, fault.Denied) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.Undecryptable) {
			in.Private.Seen = current
		}
	case len(changed) > 0:
		made, _ := object.Date(ctx, current)
		age.valueChanged(timeOfChange(age.Age, made, time.Now()), &in.Private, changed, before, now)
		in.Private.Seen = current
	case len(in.Private.Missing) == 0:
		// A key that has gone is no rotation, and neither is the roll-back that restores it.
		in.Private.Seen = current
	}
}

// timeOfChange is when the current version was made. After a roll-back that is before the last
// change, and nothing records when the older version became current, so it is the time of noticing.
func timeOfChange(age managed.Age, made, now time.Time) time.Time {
	if last, err := time.Parse(time.RFC3339, age.ChangedAt.ValueString()); made.IsZero() || (err == nil && made.Before(last)) {
		return now
	}
	return made
}
