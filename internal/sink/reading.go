package sink

import (
	"context"
	"slices"

	"terraform-provider-mayfly/internal/fault"
)

// reading is what was read of a live object, as plain data for the decisions.
// It holds secrets: never format it.
type reading struct {
	presence presence
	values   Values
	// unread is why there are no values, if they were asked for.
	unread error
	marks  Marks
}

type presence int

const (
	undetermined presence = iota // nothing was read, or the read failed
	absent
	another // an object that state does not describe
	same
)

// differsFromState reports whether the object in state is known not to be there.
func (r reading) differsFromState() bool {
	return r.presence == absent || r.presence == another
}

func presenceOf(isSame bool, err error) presence {
	switch {
	case fault.Is(err, fault.NotFound):
		return absent
	case err != nil:
		return undetermined
	case isSame:
		return same
	}
	return another
}

// readUndescribed reads an object that state does not describe. It fails only if the marks cannot be read.
func readUndescribed[M, P any](ctx context.Context, object Object[M, P]) (reading, error) {
	marks, err := marksOn(ctx, object)
	r := reading{marks: marks, unread: err}
	if !fault.Is(err, fault.NotFound) && (err == nil || fault.Is(err, fault.Denied)) {
		r.values, r.unread = object.Values(ctx)
	}
	r.presence = presenceOf(false, r.unread)
	return r, err
}

func marksOn[M, P any](ctx context.Context, object Object[M, P]) (Marks, error) {
	if marked, ok := object.(Marked[M, P]); ok {
		return marked.Marks(ctx)
	}
	return Marks{}, nil
}

func permits[M, P any](ctx context.Context, object Object[M, P], use Use) error {
	if guarded, ok := object.(Guarded); ok {
		return guarded.Permits(ctx, use)
	}
	return nil
}

// ClaimedByOthers lists the keys that resources with other marks claim.
func (m Marks) ClaimedByOthers(mark string) []string {
	var keys []string
	for other, claimed := range m.Keys {
		if other != mark {
			keys = append(keys, claimed...)
		}
	}
	return union(keys)
}

// othersKeys leaves out the keys that the resource claims too, as a guest or as its host.
func (m Marks) othersKeys(mark string) []string {
	return without(m.ClaimedByOthers(mark), m.Keys[mark])
}

// otherHolders lists the other resources whose value a sink with these keys would take over.
func (m Marks) otherHolders(scope Scope, mark string, keys []string) []string {
	var holders []string
	if scope == WholeObject {
		holders = []string{m.Holder}
	} else {
		for other, claimed := range m.Keys {
			if slices.ContainsFunc(claimed, func(key string) bool { return slices.Contains(keys, key) }) {
				holders = append(holders, other)
			}
		}
	}
	return without(holders, []string{"", mark})
}

func (m Marks) has(mark string) bool {
	_, claims := m.Keys[mark]
	return claims || m.Holder == mark || m.Guest == mark
}
