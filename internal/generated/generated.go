// Package generated remembers the passwords that a run has generated, so that a sink can tell when it is fed by a generator.
package generated

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
)

// shortestRecognised keeps a very short password from being found by chance.
const shortestRecognised = 8

// Passwords holds, in memory and for one run, those that this
// provider has generated and no pinned sink has stored. A tracking sink that is
// given one can never settle, and should say so.
type Passwords struct {
	mu sync.Mutex
	// Each password as it is, and as it looks inside JSON.
	spellings [][]byte
}

// Add notes a new password.
func (g *Passwords) Add(password string) {
	if len(password) < shortestRecognised {
		return
	}
	quoted, _ := json.Marshal(password) // Every string can be marshalled.
	g.mu.Lock()
	defer g.mu.Unlock()
	g.spellings = append(g.spellings, []byte(password), quoted[1:len(quoted)-1])
}

// In reports whether one of the values holds such a password.
func (g *Passwords) In(values [][]byte) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.spellings, heldBy(values))
}

// InBoth reports whether one such password is in both lists of values.
func (g *Passwords) InBoth(first, second [][]byte) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for both := range slices.Chunk(g.spellings, 2) {
		if slices.ContainsFunc(both, heldBy(first)) && slices.ContainsFunc(both, heldBy(second)) {
			return true
		}
	}
	return false
}

// Stored forgets the passwords in values, which may now be read back and tracked.
func (g *Passwords) Stored(values [][]byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var kept [][]byte
	for both := range slices.Chunk(g.spellings, 2) {
		if !slices.ContainsFunc(both, heldBy(values)) {
			kept = append(kept, both...)
		}
	}
	g.spellings = kept
}

func heldBy(values [][]byte) func([]byte) bool {
	return func(password []byte) bool {
		return slices.ContainsFunc(values, func(value []byte) bool { return bytes.Contains(value, password) })
	}
}
