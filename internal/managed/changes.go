package managed

import (
	"bytes"
	"sync"
)

// Changes holds, in memory and for one run, the values that sinks have written in place of others. A sink's
// `number` can rise while its value stays, so this is the only proof that a value is new. The zero value is ready for use.
type Changes struct {
	mu                sync.Mutex
	written, replaced [][]byte
}

// Wrote records a write. before is what the object held, as far as that is known.
func (c *Changes) Wrote(written, before map[string][]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, value := range written {
		c.written, c.replaced = append(c.written, value), append(c.replaced, before[key])
	}
}

// Brought reports whether a write has brought the value in, whole or as a part such as a JSON member.
func (c *Changes) Brought(value []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, written := range c.written {
		if bytes.Contains(written, value) && !bytes.Contains(c.replaced[i], value) {
			return true
		}
	}
	return false
}
