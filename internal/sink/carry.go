package sink

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
)

// A generated value exists only in its generator's state. A sink that is moved from
// a generator "carries" that value in Private.Carried, until an update has stored it.

// Carry is embedded in the model of a store that accepts a move from a generator.
type Carry struct {
	Carrying    types.Bool `tfsdk:"carrying"`
	MovedValues types.Map  `tfsdk:"moved_values"`
}

func (a Arguments) carrying() bool {
	return a.Carry != nil && a.Carry.Carrying.ValueBool()
}

// withCarried returns the declaration with the generator's old values in place of the configured ones.
func (k Kind) withCarried(d declaration, attributes map[string]string) (declaration, *fault.Error) {
	if !d.Pins.Set() {
		return d, &fault.Error{
			Cause: "It is to store a moved value, and has no pin, so the next apply would replace that value.",
			Fix:   fmt.Sprintf("Set `%s`, and keep it out of `ignore_changes` until the move is applied.", k.Pin),
		}
	}
	// Another value under the same key is a conflict, since keeping it would lose the carried one.
	d.KeepExisting = types.BoolNull()
	if d.KeysUnknown || d.ignored || !IsKnown(d.Carry.MovedValues) {
		d.Content = Content{KeysUnknown: true}
		return d, nil
	}

	chosen, keys := Entries(d.Carry.MovedValues), d.keys()
	d.Values = Values{}
	for _, key := range keys {
		name, isChosen := chosen[key]
		if !isChosen {
			if name = key; attributes[key] == "" && len(keys) == 1 {
				name = "result"
			}
		}
		if value := attributes[name]; value != "" {
			d.Values[key] = []byte(value)
		}
	}
	fix := fmt.Sprintf("Declare each key in `%s`, and say in `moved_values` which attribute it takes. The old resource has %s.",
		k.Value, ListKeys(slices.Sorted(maps.Keys(attributes))))
	switch unanswered, undeclared := without(keys, d.keys()), without(slices.Sorted(maps.Keys(chosen)), keys); {
	case len(keys) == 0:
		return d, &fault.Error{Cause: "It declares no key, so the moved value would be lost.", Fix: fix}
	case len(unanswered) > 0:
		return d, &fault.Error{Cause: "The resource that it is moved from has no value for " + ListKeys(unanswered) + ".", Fix: fix}
	case len(undeclared) > 0:
		return d, &fault.Error{Cause: "`moved_values` names keys that are not declared: " + ListKeys(undeclared) + ".", Fix: fix}
	}
	return d, nil
}

// carry is a plan's decision for a sink that is carrying.
func (p *decider) carry() {
	p.mayChange = Place
	if p.target.presence != another || p.declared.Overwrite.IsUnknown() {
		return
	}
	changes, refusal := writeFacts{kind: p.kind, declared: p.declared, private: p.prior.Private, live: p.target}.createRules()
	p.failure, p.targetUse.Writing = refusal, len(changes) > 0
}

func keysHoldOtherValues(keys []string) *fault.Error {
	return &fault.Error{
		Cause: "It already has " + ListKeys(keys) + ", with another value than the moved one. " +
			"It was left untouched, and the state keeps the moved value.",
		Fix: "Use another key or another secret. To replace what is there with the moved value, set `overwrite = true`.",
	}
}

func refuseToLoseCarried(diags *diag.Diagnostics) {
	diags.AddError("A moved value has not been stored yet",
		"A resource with `carrying = true` holds the only copy of a value that a `moved` block took from a generator, "+
			"so it can be neither destroyed nor replaced.\n\n"+
			"Restore the commit that has the resource, `untaint` it if it is tainted, and apply. If its `count` or `for_each` has changed, "+
			"have the `moved` block name each instance. To give the value up instead, run `state rm` with the address that `state list` shows.")
}
