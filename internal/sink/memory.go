package sink

import (
	"strings"
	"sync"

	"terraform-provider-mayfly/internal/managed"
)

// run is what the sinks of one configured provider know of each other during one apply.
type run struct {
	locks  managed.Locks
	claims managed.Claims[claim]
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
	inState sync.Map
	// validated holds the shape of each configuration as it was written.
	validated sync.Map
	imported  sync.Map
	carriers  carriers
}

// destroyRemoves says whether destroying a resource, as its state describes it, removes its value.
type destroyRemoves bool

type refresh[M, P any] struct {
	object Object[M, P]
	err    error // the user has been told of it
}

// shape is what ignore_changes can hide of a configuration. Terraform validates
// one as it was written and then plans it with ignore_changes applied, so a shape
// that was never validated shows that something is ignored.
type shape struct {
	name, keys   string
	null, pinned bool
}

func shapeOf(d declaration) shape {
	return shape{d.Name, strings.Join(d.keys(), "\n"), d.Null, d.Pins.Set()}
}

// asWritten reports whether the content was validated as it is, and whether
// that was with a pin which the declaration lacks.
func (c *cache[M, P]) asWritten(d declaration) (content, hiddenPin bool) {
	s := shapeOf(d)
	if _, content = c.validated.Load(s); content {
		return true, false
	}
	s.pinned = !s.pinned
	_, content = c.validated.Load(s)
	return content, content && s.pinned
}
