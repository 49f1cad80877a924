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
	mu  sync.Mutex
	all []password
}

// password is one password as it is, and as it looks inside JSON.
type password struct{ plain, quoted []byte }

func (p password) isIn(values [][]byte) bool {
	return slices.ContainsFunc(values, func(value []byte) bool { return bytes.Contains(value, p.plain) || bytes.Contains(value, p.quoted) })
}

// Add notes a new password.
func (g *Passwords) Add(text string) {
	if len(text) < shortestRecognised {
		return
	}
	quoted, _ := json.Marshal(text) // Every string can be marshalled.
	g.mu.Lock()
	defer g.mu.Unlock()
	g.all = append(g.all, password{[]byte(text), quoted[1 : len(quoted)-1]})
}

// In reports whether one of the values holds such a password.
func (g *Passwords) In(values [][]byte) bool { return g.InBoth(values, values) }

// InBoth reports whether one such password is in both lists of values.
func (g *Passwords) InBoth(first, second [][]byte) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.all, func(p password) bool { return p.isIn(first) && p.isIn(second) })
}

// Stored forgets the passwords in values, which may now be read back and tracked.
func (g *Passwords) Stored(values [][]byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.all = slices.DeleteFunc(g.all, func(p password) bool { return p.isIn(values) })
}
