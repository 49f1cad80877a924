package sink

import (
	"context"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/generated"
)

// This file has what a create and an update share.

// writing runs a create or an update under the object's lock, and tells the run of it.
func (a *adapter[M, P]) writing(ctx context.Context, in *Instance[M, P], d declaration, write func() error) error {
	address := a.store.Arguments(in.Model).Address
	names := []string{address}
	if a.kind.SharesWrites {
		names = nil
		for _, key := range union(d.keys(), in.Private.ownedKeys()) {
			names = append(names, address+"\n"+key)
		}
	}
	unlock, err := a.run.locks.Lock(ctx, in.Policy(), names...)
	if err != nil {
		return err
	}
	defer unlock()
	if err := write(); err != nil {
		return err
	}

	a.issueReceipt(in)
	written, private := a.store.Arguments(in.Model), in.Private
	private.fillOwner(written.Owner)
	a.run.claims.Add(written.Address, private.Mark, claim{
		mark: private.Mark, whole: a.kind.Scope == WholeObject, guest: private.Guest, keys: d.keys(), released: d.released(),
	})
	if d.Pins.Set() {
		clients.Shared[generated.Passwords](in.Clients).Stored(d.Values.list())
	}
	return nil
}

// untilSettled reads and decides again for as long as other writers get in between.
func (a *adapter[M, P]) untilSettled(ctx context.Context, try func() error) error {
	_, err := call.Until(ctx, a.clients.Policy().Timeout, func() (struct{}, error) { return struct{}{}, try() },
		func(_ struct{}, err error) bool {
			// A whole object can vanish between two calls, or keep its name for a while after a delete.
			vanished := a.kind.Scope == WholeObject && fault.Is(err, fault.NotFound)
			return !fault.HasCode(err, CodeRaced) && !vanished
		})
	return err
}

func (a *adapter[M, P]) writeFacts(in *Instance[M, P], d declaration, live reading) writeFacts {
	rivals := a.run.claims.OfOthers(a.store.Arguments(in.Model).Address, in.Private.Mark)
	return writeFacts{kind: a.kind, declared: d, private: in.Private, live: live, rivals: rivals}
}

// verb is "write" for a sink that neither creates nor changes its object as a whole.
func (a *adapter[M, P]) verb(ofWholeObject string) string {
	if a.kind.Scope == WholeObject {
		return ofWholeObject
	}
	return "write"
}

func (a *adapter[M, P]) keysOf(d declaration) []string {
	if !a.kind.Keyed {
		return nil
	}
	return d.keys()
}
