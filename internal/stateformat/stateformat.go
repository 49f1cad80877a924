// Package stateformat has the parts of Mayfly's own state that the provider writes
// and the inventory reads. Released state has these names, so they never change.
package stateformat

import "slices"

// PrivateKey is the key of a resource's private state under which Mayfly keeps one JSON object.
const PrivateKey = "mayfly"

// The names under which mayfly_iam_access_key stores a key, unless its `keys` give others.
const (
	AccessKeyIDMember     = "AWS_ACCESS_KEY_ID"
	AccessKeySecretMember = "AWS_SECRET_ACCESS_KEY"
)

// OwnedKeys is the part of a sink's private state that says which keys of its object are its own.
type OwnedKeys struct {
	// Keys are the keys as last declared.
	Keys []string `json:"keys,omitempty"`
	// Inherited are further keys that are ours, and that the next write removes.
	Inherited []string `json:"inherited,omitempty"`
}

// ExposedKeys is the part of a keyed sink's private state that says what older copies of the state still hold.
type ExposedKeys struct {
	// Exposed are the keys that were in state before a move and have not changed since, less those that are plainly settings.
	Exposed []string `json:"exposed,omitempty"`
}

// All returns both kinds of key, sorted.
func (o OwnedKeys) All() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.Keys, o.Inherited))))
}
