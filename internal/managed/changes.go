package managed

import "sync"

// Changes holds each `number` that a sink has reached in this run by writing a new value.
// A number can also rise while the value stays, and nothing in the number shows which it was.
// The zero value is ready for use.
type Changes struct {
	numbers sync.Map
}

// Add records that a write has just changed the value.
func (c *Changes) Add(age Age) {
	c.numbers.Store(age.Number.String(), true)
}

// Has reports whether a pin is such a number.
func (c *Changes) Has(pin string) bool {
	_, found := c.numbers.Load(pin)
	return found
}
