package sink

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
)

// pins are a sink's pin arguments, in a fixed order.
type pins []types.String

func (p pins) set() bool {
	return slices.ContainsFunc(p, func(pin types.String) bool { return !pin.IsNull() })
}

func (p pins) known() bool {
	return !slices.ContainsFunc(p, types.String.IsUnknown)
}

// intent is what an update does with the value.
type intent int

const (
	track  intent = iota // no pin: write whatever differs
	hold                 // the pins are unchanged: write nothing
	record               // the first pin after an import or a move: write nothing
	write                // a pin changed
)

func (i intent) writes() bool {
	return i == track || i == write
}

func intentOf(prior, planned pins, mem memory) intent {
	switch {
	case !planned.set():
		return track
	case slices.Equal(prior, planned):
		return hold
	case mem.Adopted && !prior.set():
		return record
	default:
		return write
	}
}

// outlook is what a plan can tell of the value.
type outlook int

const (
	held      outlook = iota // pinned: apply will not write it
	same                     // tracking, and equal to the live one
	unchecked                // apply will have to look
	changed                  // different, unknown, or under a new pin
)

// mayWrite reports whether apply might write the value, given whether anything
// else is updated. What a write changes must then be planned unknown: any
// update of a tracking sink compares again, and the source may have rotated.
func (o outlook) mayWrite(updating bool) bool {
	return o == unchecked || o == changed || (o == same && updating)
}

// comparison is how a sink's configured value stands to the live one.
type comparison struct {
	object         string // `parameter "/app/key"`
	prior, planned pins
	mem            memory
	valueKnown     bool
	look           func() (finding, error) // reads the live object
}

// finding is what a look at the live object shows.
type finding struct {
	differences string // names what differs in the value; "" if nothing does
	// behind says that state lacks a change that a refresh would have seen. So it
	// is during an apply whose plan was not allowed to read.
	behind bool
}

// outlook is the tracking-or-pinned decision. Only tracking reads anything.
func (c comparison) outlook(diags *diag.Diagnostics) outlook {
	switch intent := intentOf(c.prior, c.planned, c.mem); {
	case intent == record && !c.planned.known():
		return unchecked
	case intent == record, intent == hold:
		return held
	case intent == write, !c.valueKnown:
		return changed
	}

	switch found, err := c.look(); {
	case fault.Is(err, fault.NotFound):
		return changed
	case err != nil:
		reportUnread(err, diags)
		return unchecked
	case found.differences == "" && found.behind:
		return unchecked
	case found.differences == "":
		return same
	default:
		diags.AddWarning("The live "+c.object+" differs from its configuration",
			"What differs: "+found.differences+". Either the source was rotated or the live object was edited.")
		return changed
	}
}

// valueDiffers gives the differences of a sink with a single value.
func valueDiffers(differs bool) string {
	if differs {
		return "its value"
	}
	return ""
}
