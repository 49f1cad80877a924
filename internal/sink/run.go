package sink

import (
	"context"
	"slices"
	"strings"
	"sync"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// run is what the sinks of one configured provider know of each other. It lasts
// for one plan or one apply.
type run struct {
	mu     sync.Mutex
	locks  map[string]chan struct{}
	claims map[string][]claim // by address
}

// claim is a write that this run made. A read of the object's marks can lag
// that write, and this cannot.
type claim struct {
	mark     string
	whole    bool // the resource created or took over the whole object
	keys     []string
	released []string
}

func (r *run) claim(address string, c claim) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.claims == nil {
		r.claims = map[string][]claim{}
	}
	r.claims[address] = append(r.claims[address], c)
}

// rivals returns the claims that other resources have made on an object.
func (r *run) rivals(address, mark string) []claim {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.claims[address]), func(c claim) bool { return c.mark == mark })
}

// lock gives one operation at a time an object, or some of its keys. Without it
// a renamed resource's create could adopt the object just before its delete.
func (r *run) lock(ctx context.Context, names ...string) (unlock func(), err error) {
	var held []chan struct{}
	unlock = func() {
		for _, lock := range held {
			<-lock
		}
	}
	// Taking them in order rules out a deadlock. An unknown name needs no lock.
	for _, name := range without(union(names), []string{""}) {
		lock := r.lockOf(name)
		select {
		case lock <- struct{}{}:
			held = append(held, lock)
		case <-ctx.Done():
			unlock()
			return nil, call.Fail(ctx, "", fault.Ended(ctx, 0, nil))
		}
	}
	return unlock, nil
}

func (r *run) lockOf(name string) chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.locks == nil {
		r.locks = map[string]chan struct{}{}
	}
	if r.locks[name] == nil {
		r.locks[name] = make(chan struct{}, 1)
	}
	return r.locks[name]
}

// handoff passes what one protocol call learned to a later call of the same run.
type handoff[M, P any] struct {
	// readings hold what each refresh read, so that a quiet plan reads once.
	readings sync.Map
	// validated holds the shape of each configuration as it was written.
	validated sync.Map
	imported  sync.Map
}

// reading is the outcome of a refresh.
type reading[M, P any] struct {
	object Object[M, P]
	err    error // the user has been told of it
}

// takeReading finds none during apply, nor under -refresh=false.
func (h *handoff[M, P]) takeReading(key string) (reading[M, P], bool) {
	stored, _ := h.readings.LoadAndDelete(key)
	found, ok := stored.(reading[M, P])
	return found, ok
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
func (h *handoff[M, P]) asWritten(d declaration) (content, hiddenPin bool) {
	s := shapeOf(d)
	if _, content = h.validated.Load(s); content {
		return true, false
	}
	s.pinned = !s.pinned
	_, content = h.validated.Load(s)
	return content, content && s.pinned
}
