package sink

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/generated"
	"terraform-provider-mayfly/internal/tool/audit/detect"
)

// A generator gives a new value in each run. If it feeds two pinned sinks and only
// one of them writes, the two disagree for good, and no later plan can show that.

// pinnedPlan is what the plan of one pinned sink has decided. It holds secrets: never format it.
type pinnedPlan struct {
	label    string
	declared declaration
	writes   bool
	// live reads the values of a sink that does not write. It gives nil if it cannot.
	live func() Values
}

// pinnedPlans are those of this run so far, by whether they write. The zero value is ready for use.
type pinnedPlans struct {
	mu               sync.Mutex
	writers, keepers []pinnedPlan
}

// add fails if this plan and an earlier one would leave two sinks with different values of one generator.
func (all *pinnedPlans) add(plan pinnedPlan, provider *clients.Clients) *fault.Error {
	all.mu.Lock()
	defer all.mu.Unlock()
	writers, keepers := all.writers, all.keepers
	if plan.writes {
		all.writers, writers = append(all.writers, plan), []pinnedPlan{plan}
	} else {
		all.keepers, keepers = append(all.keepers, plan), []pinnedPlan{plan}
	}
	for _, writer := range writers {
		for _, keeper := range keepers {
			if wouldDisagree(writer, keeper, provider) {
				return generatorIsShared(writer.label, keeper.label)
			}
		}
	}
	return nil
}

func wouldDisagree(writer, keeper pinnedPlan, provider *clients.Clients) bool {
	written, given := writer.declared, keeper.declared
	if clients.Shared[generated.Passwords](provider).InBoth(written.Values.list(), given.Values.list()) {
		return true
	}
	// Nothing tells another provider's generated value from a variable's. Two sinks with
	// different pins or ages are taken to copy a variable, each when it is told to.
	if !written.Pins.sameAs(given.Pins) || !written.RotateAfter.Equal(given.RotateAfter) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(written.Values.list(), given.Values.list()), func(value []byte) bool {
		shared := written.Values.contain(value) && given.Values.contain(value)
		if !shared || !looksGenerated(value) || clients.Shared[generated.Read](provider).Has(value) {
			return false
		}
		live := keeper.live()
		return live != nil && !live.contain(value)
	})
}

func looksGenerated(value []byte) bool {
	return detect.LooksGenerated(string(value)) || bytes.Contains(value, []byte("PRIVATE KEY-----"))
}

func (v Values) list() [][]byte {
	return slices.Collect(maps.Values(v))
}

func (v Values) contain(part []byte) bool {
	return slices.ContainsFunc(v.list(), func(value []byte) bool { return bytes.Contains(value, part) })
}

// sameAs compares the pins of two stores, which may have a different number of them.
func (p Pins) sameAs(other Pins) bool {
	return slices.ContainsFunc(p, func(pin types.String) bool { return !pin.IsNull() && slices.Contains(other, pin) })
}

func generatorIsShared(writer, keeper string) *fault.Error {
	return &fault.Error{
		Cause: "The apply would write a generated value to " + writer + ". The same value is given to " + keeper +
			", which is pinned and holds another, so the two would disagree for good.",
		Fix: "Generate into one sink, read the value back, and let the other track it. To give both a new value now, change both pins. " +
			"If the value only looks generated, as a variable's can, and the two may differ, give them different pins.",
	}
}
