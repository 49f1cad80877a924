package generated

import (
	"hash/maphash"
	"sync"
)

var seed = maphash.MakeSeed()

// Read knows the values that this run's sources have read from somewhere, which were therefore not generated.
// It keeps no value, only a hash in memory whose seed dies with the process. The zero value is ready for use.
type Read struct {
	hashes sync.Map
}

// Add notes a value that a source has read.
func (r *Read) Add(value string) {
	r.hashes.Store(maphash.String(seed, value), true)
}

// Has reports whether a source has read exactly this value.
func (r *Read) Has(value []byte) bool {
	_, found := r.hashes.Load(maphash.Bytes(seed, value))
	return found
}
