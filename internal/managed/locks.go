package managed

import (
	"context"
	"slices"
	"sync"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// Locks give one operation at a time an object, or some of its keys. A rename
// without `moved` runs a create and a delete side by side, and without a lock the
// create could adopt the object just before the delete. The zero value is ready for use.
type Locks struct {
	byName sync.Map
}

// Lock waits for each of the names, for the policy's timeout at most. An empty name, which is one that is not known, needs no lock.
func (l *Locks) Lock(ctx context.Context, policy call.Policy, names ...string) (unlock func(), err error) {
	waiting, timeout, cancel := policy.Bound(ctx)
	defer cancel()
	var held []chan struct{}
	unlock = func() {
		for _, lock := range held {
			<-lock
		}
	}
	// Taking them in order rules out a deadlock.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if name == "" {
			continue
		}
		stored, _ := l.byName.LoadOrStore(name, make(chan struct{}, 1))
		lock, _ := stored.(chan struct{})
		select {
		case lock <- struct{}{}:
			held = append(held, lock)
		case <-waiting.Done():
			unlock()
			return nil, call.Fail(ctx, "", fault.Ended(waiting, timeout, &fault.Error{
				Cause: "Other resources in this run were still working on the same object, so nothing was sent.",
				Fix:   "See their errors, or raise the provider's `timeout`.",
			}))
		}
	}
	return unlock, nil
}
