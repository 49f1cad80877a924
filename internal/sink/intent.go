package sink

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// The life cycle. A sink with no pin "tracks" its configuration, and one with a
// pin is "pinned".
//
//	What the sink meets                     What it does with the value
//	--------------------------------------  ----------------------------------------------
//	No state, or an object that is not      create's rules: keep it (keep_existing), adopt
//	the one in state                        it if equal, replace it (overwrite), or refuse
//	No pin                                  track: write whatever differs
//	The same pins as before                 leaveAlone
//	A value under ignore_changes            leaveAlone, until a pin changes
//	The first pin after an import or move   recordPin, and write nothing
//	The first pin, with keep_existing       keepOrWrite: keep what is there
//	Any other first pin                     firstPin: write, and warn in the plan
//	Another pin than before                 rotate: write
//
// rules.go turns each row into a change, plan.go foresees it, and apply.go makes it.
type intent int

const (
	track intent = iota
	leaveAlone
	recordPin
	keepOrWrite
	firstPin
	rotate
)

func (i intent) mayWrite() bool {
	return i != leaveAlone && i != recordPin
}

func intentOf(prior Pins, d declaration, private Private) intent {
	switch {
	case !d.Pins.Set() && d.ignored && len(d.Values) == 0:
		return leaveAlone
	case !d.Pins.Set():
		return track
	case slices.Equal(prior, d.Pins):
		return leaveAlone
	case prior.Set():
		return rotate
	case d.KeepExisting.ValueBool() && !d.ignored:
		return keepOrWrite
	case private.Adopted, d.ignored:
		return recordPin
	default:
		return firstPin
	}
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
}

func (d declaration) released() []string {
	var keys []string
	for _, element := range d.ReleaseKeys.Elements() {
		if key, ok := element.(types.String); ok {
			keys = append(keys, key.ValueString())
		}
	}
	return keys
}

// keysSettled reports whether it is known which keys are declared and which released.
func (d declaration) keysSettled() bool {
	return !d.KeysUnknown && !d.ReleaseKeys.IsUnknown() && !slices.Contains(d.released(), "")
}

// dropped lists the keys that the next write removes.
func (d declaration) dropped(private Private) []string {
	if d.ignored || !d.keysSettled() {
		return nil
	}
	return without(private.ownedKeys(), d.keys(), d.released())
}
