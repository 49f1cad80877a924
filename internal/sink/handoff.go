package sink

import (
	"errors"
	"sync"

	"terraform-provider-mayfly/internal/clients"
)

// handoff passes what a refresh read to the plan that follows it in the same
// process, so that a quiet plan reads each object once. A reading is used once.
type handoff[Live any] struct {
	mu       sync.Mutex
	readings map[handoffKey]reading[Live]
}

type handoffKey struct {
	provider *clients.Clients
	id       string
}

type reading[Live any] struct {
	live Live
	err  error
}

// errWarned marks a failed read that the user has already been told of.
var errWarned = errors.New("already reported")

func (h *handoff[Live]) put(provider *clients.Clients, id string, live Live, err error) {
	if err != nil {
		err = errors.Join(err, errWarned)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.readings == nil {
		h.readings = map[handoffKey]reading[Live]{}
	}
	h.readings[handoffKey{provider, id}] = reading[Live]{live, err}
}

// take returns a function that gives the refresh's reading, or else calls
// read. There is no refresh during apply, nor under -refresh=false.
func (h *handoff[Live]) take(provider *clients.Clients, id string, read func() (Live, error)) (_ func() (Live, error), fromRefresh bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := handoffKey{provider, id}
	handed, ok := h.readings[key]
	if !ok {
		return read, false
	}
	delete(h.readings, key)
	return func() (Live, error) { return handed.live, handed.err }, true
}
