package sink

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/managed"
)

// The life cycle. A sink with no pin "tracks" its configuration, and one with a
// pin is "pinned".
//
//	What the sink meets                     What it does with the value
//	--------------------------------------  ----------------------------------------------
//	No state, or an object that is not      create's rules: keep it (keep_existing), adopt
//	the one in state                        it if equal, replace it (overwrite), or refuse
//	A value that a move is carrying         store that value (carry.go)
//	A move that is under way                write nothing without overwrite (move.go)
//	No pin                                  track: write whatever differs
//	The same pins as before                 leaveAlone
//	The same pins, and the value is due     renew: write, if the value differs
//	A value under ignore_changes            leaveAlone, until a pin changes or it is due
//	The first pin after an import or move   recordPin, and write nothing
//	The first pin, with keep_existing       keepOrWrite: keep what is there
//	Any other first pin                     firstPin: write, and warn in the plan
//	Another pin than before                 rotate: write
type intent int

const (
	track intent = iota
	leaveAlone
	renew
	recordPin
	keepOrWrite
	firstPin
	rotate
)

func (i intent) mayWrite() bool {
	return i != leaveAlone && i != recordPin
}

func intentOf(prior record, d declaration) intent {
	samePins := slices.Equal(prior.pins, d.Pins)
	switch {
	case samePins && prior.Due.Holds(d.RotateAfter):
		return renew
	case !d.Pins.Set() && d.ignored && len(d.Values) == 0:
		return leaveAlone
	case !d.Pins.Set():
		return track
	case samePins:
		return leaveAlone
	case prior.pins.Set():
		return rotate
	case d.KeepExisting.ValueBool() && !d.ignored && !prior.Move.spares(d):
		return keepOrWrite
	case prior.Adopted, d.ignored:
		return recordPin
	default:
		return firstPin
	}
}

// record is what state says of a sink.
type record struct {
	Private

	label, address string
	pins           Pins
	age            managed.Age
	carrying       bool
}

// Pins are a sink's pin arguments, in a fixed order.
type Pins []types.String

// Set reports whether the sink is pinned. A pin that is still unknown counts.
func (p Pins) Set() bool {
	return slices.ContainsFunc(p, func(pin types.String) bool { return !pin.IsNull() })
}

func (p Pins) known() bool {
	return !slices.ContainsFunc(p, types.String.IsUnknown)
}

// declaration is what a configuration asks for. It holds secrets: never format it.
type declaration struct {
	Arguments
	Content

	// ignored says that ignore_changes hides some or all of the content.
	ignored bool
	// unfilled says that the content is null in the run that imports the sink, as -generate-config-out leaves it.
	unfilled bool
}

func (d declaration) released() []string {
	keys, _ := Elements(d.ReleaseKeys)
	return keys
}

// keysSettled reports whether it is known which keys are declared and which released.
func (d declaration) keysSettled() bool {
	_, settled := Elements(d.ReleaseKeys)
	return settled && !d.KeysUnknown
}

// dropped lists the keys that the next write removes.
func (d declaration) dropped(private Private) []string {
	if d.ignored || !d.keysSettled() {
		return nil
	}
	return without(private.ownedKeys(), d.keys(), d.released())
}
