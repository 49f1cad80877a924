package sinktest

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
)

// outcome is how a run went.
type outcome struct {
	t *testing.T

	plan     *providertest.Plan
	planned  bool   // false if the plan failed
	warnings string // the apply's
	err      error
}

func (o outcome) succeeds() outcome {
	o.t.Helper()
	if o.err != nil {
		o.t.Fatal(o.err)
	}
	return o
}

func (o outcome) fails(phrases ...string) outcome {
	o.t.Helper()
	return o.mentions(fmt.Sprint(o.err), phrases)
}

// ownsUp is for a run whose reply was lost. A store may find out that the write landed, and must otherwise say that it may have.
func (o outcome) ownsUp() outcome {
	o.t.Helper()
	if o.err == nil {
		return o
	}
	return o.fails("may have landed")
}

// warns looks at the plan's warnings only, since those of the apply come too late.
func (o outcome) warns(phrases ...string) outcome {
	o.t.Helper()
	return o.mentions(o.plan.Warnings, phrases)
}

// says looks at the apply's warnings.
func (o outcome) says(phrases ...string) {
	o.t.Helper()
	o.mentions(o.warnings, phrases)
}

func (o outcome) mentions(text string, phrases []string) outcome {
	o.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			o.t.Fatalf("expected %q in: %s", phrase, text)
		}
	}
	return o
}

func (o outcome) isSilent() {
	o.t.Helper()
	if o.plan.Warnings != "" {
		o.t.Fatalf("expected no warning, got: %s", o.plan.Warnings)
	}
}

func (o outcome) does(action providertest.Action) outcome {
	o.t.Helper()
	if o.plan.Action != action {
		o.t.Fatalf("the plan's action is %s, want %s; %v %s", o.plan.Action, action, o.err, o.plan.Warnings)
	}
	return o
}

// warnsOnlyOfMark is for a create that meets what an earlier one wrote. Only a sink that deletes leaves a mark.
func (o outcome) warnsOnlyOfMark(t Traits) {
	o.t.Helper()
	if !deletes(t) {
		o.isSilent()
	} else if o.warns(anothersMark, "lost state", "second workspace"); strings.Contains(o.plan.Warnings, replacesLiveValue) {
		o.t.Fatalf("expected no warning of a write, got: %s", o.plan.Warnings)
	}
}
