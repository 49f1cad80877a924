package managed

import "sync"

// Claims record which resources have written to an object in this run, so that a
// delete can spare what a successor has taken. A read of the object's marks can lag
// that write, and this cannot. C says what was taken. The zero value is ready for use.
type Claims[C any] struct {
	mu       sync.Mutex
	byObject map[string][]markedClaim[C]
}

type markedClaim[C any] struct {
	mark  string
	claim C
}

// Add records a claim by the resource that has the given mark.
func (c *Claims[C]) Add(object, mark string, claim C) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byObject == nil {
		c.byObject = map[string][]markedClaim[C]{}
	}
	c.byObject[object] = append(c.byObject[object], markedClaim[C]{mark, claim})
}

// OfOthers returns the claims on an object by resources with other marks, oldest first.
func (c *Claims[C]) OfOthers(object, mark string) []C {
	c.mu.Lock()
	defer c.mu.Unlock()
	var others []C
	for _, entry := range c.byObject[object] {
		if entry.mark != mark {
			others = append(others, entry.claim)
		}
	}
	return others
}

// Cache hands what a refresh has read to the plan that follows it. There is no
// entry under -refresh=false, nor when Terraform plans again during apply. So a
// miss may cost a read or a refusal, and must never choose a delete or a write.
// The zero value is ready for use.
type Cache[T any] struct {
	entries sync.Map
}

// Put keeps an entry.
func (c *Cache[T]) Put(key string, entry T) {
	c.entries.Store(key, entry)
}

// Take returns an entry and forgets it, since it may hold a value.
func (c *Cache[T]) Take(key string) (entry T, found bool) {
	stored, _ := c.entries.LoadAndDelete(key)
	entry, found = stored.(T)
	return entry, found
}
