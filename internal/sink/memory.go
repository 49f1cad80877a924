package sink

import (
	"sync"
	"sync/atomic"

	"terraform-provider-mayfly/internal/managed"
)

// run is what the sinks of one configured provider know of each other during one plan or one apply.
type run struct {
	locks  managed.Locks
	claims managed.Claims[claim]
	pinned pinnedPlans
	// carries says that a refresh has found a carrying resource.
	carries atomic.Bool
}

// claim is a create or an update that this run has made.
type claim struct {
	mark           string
	whole, guest   bool
	keys, released []string
}

// cache passes what one of Terraform's calls has learned to a later call of the
// same plan. A miss costs a read, a warning or a refusal. It never chooses a delete or a write.
type cache[M, P any] struct {
	// refreshes holds what each refresh has read, by mark and address, so that a quiet plan reads once.
	refreshes managed.Cache[refresh[M, P]]
	// inState holds the marks of the refreshed resources, and the addresses of their whole objects. Each has a destroyRemoves.
	inState   sync.Map
	validated validated
	imported  sync.Map
	carriers  managed.Carriers
	decoded   decoded[M]
}

// destroyRemoves says whether destroying a resource, as its state describes it, removes its value.
type destroyRemoves bool

type refresh[M, P any] struct {
	object Object[M, P]
	err    error // the user has been told of it
}
