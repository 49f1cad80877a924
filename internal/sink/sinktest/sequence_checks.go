package sinktest

import (
	"maps"
	"strconv"
	"strings"

	"terraform-provider-mayfly/internal/providertest"
)

// run is one run of a sequence, as its checks see it.
type run struct {
	*sequence
	outcome

	prior  providertest.Result
	action providertest.Action
	after  map[string]Data
}

// judge holds all that a run did to the action that its plan showed.
func (q *sequence) judge(o outcome, prior providertest.Result) {
	r := run{sequence: q, outcome: o, prior: prior, action: o.plan.Action, after: map[string]Data{}}
	if !o.planned {
		r.action = noOp
	}
	for _, target := range targets() {
		r.after[target] = q.Read(target)
		for key, value := range q.before[target] {
			if now, there := r.after[target][key]; now == value {
				continue
			} else if why := r.whyForbidden(target, key, there); why != "" {
				q.Errorf("%s of %s was changed by %q: %s; the plan said: %s", key, target, r.action, why, o.plan.Warnings)
			}
		}
	}
	r.checkNumber()
	r.updateStanding()
	r.checkNextPlan()
}

func (r run) mayOverwrite() bool {
	return (r.overwrite == nil && r.Overwrites) || (r.overwrite != nil && *r.overwrite)
}

// whyForbidden says why the run had no right to replace a value or, if it is no longer there, to remove it.
func (r run) whyForbidden(target, key string, there bool) string {
	_, declared := r.values[key]
	destroys := (r.action == replace || r.action == providertest.Delete) && target == r.at
	switch {
	case r.action == noOp:
		return "the plan showed nothing"
	case r.foreign[target] && (r.Owns || key == Key) && (!there || !r.mayOverwrite() || target != r.target):
		return "it is another owner's"
	case destroys && r.guest && !there:
		return "a guest deleted it"
	case destroys && (r.Owns || (r.RemovesKeys && (declared || key == extraKey))):
		return ""
	case target != r.target || r.action == providertest.Delete:
		return "the plan was not for that object"
	case !there && key == extraKey && !declared:
		return ""
	case !there || !declared:
		return "only a replacement or a destroy may remove that"
	}
	return r.whyPinned(target)
}

func (r run) whyPinned(target string) string {
	priorPin := r.prior.Get(r.Pin)
	hadPin := !strings.HasPrefix(priorPin, "<")
	// No plan can warn of what it cannot see, and `overwrite = true` silences a store that overwrites anyway.
	foreseen := strings.Contains(r.plan.Warnings, replacesLiveValue) || r.faulty || r.atPlan != nil || (r.Overwrites && r.overwrite != nil)
	takesOver := r.action != update || target != r.at || r.faulty || r.atPlan != nil
	switch {
	case r.pin == "":
	case r.action == update && hadPin && priorPin != r.pin:
	case r.action == update && r.due && strings.Contains(r.plan.Warnings, isDue):
	case r.keepExisting:
		return "keep_existing should have kept it"
	case r.action == update && !hadPin && foreseen:
	case takesOver && r.mayOverwrite() && (foreseen || r.action == replace):
	default:
		return "it is pinned"
	}
	return ""
}

// checkNumber requires the number to rise exactly when the resource's own value has changed.
func (r run) checkNumber() {
	value, untroubled := r.after[r.target][r.key], r.err == nil && !r.faulty
	sameObject := untroubled && r.numbered != "" && r.at == r.target && (r.action == update || r.action == noOp)
	before, _ := strconv.ParseInt(r.prior.Get("number"), 10, 64)
	wrote := !maps.Equal(r.before[r.target], r.after[r.target])
	switch {
	case !sameObject || value == "":
	case (wrote || (r.Versioned && value != r.numbered)) && r.number() <= before:
		r.Errorf("the value changed, and the number went from %d to %d", before, r.number())
	case !wrote && value == r.numbered && len(r.values) == 1 && r.Versioned && r.action == noOp && r.number() != before:
		r.Errorf("the value is the same, and the number went from %d to %d", before, r.number())
	}
	if r.numbered = ""; untroubled && !r.destroy {
		r.numbered = value
	}
}

func (r run) updateStanding() {
	first, second := r.actors[0], r.actors[1]
	other := map[*actor]*actor{first: second, second: first}[r.actor]
	wrote := !maps.Equal(r.before[r.target], r.after[r.target])
	if r.action != noOp && other != nil {
		// The other's standing may have changed with any write, so the test no longer relies on it.
		other.guest = other.guest && r.action == update && r.at == r.target
		other.made = other.made && r.action == create && r.keepExisting && !wrote
	}
	// A create that was allowed to keep or overwrite a value has taken it over.
	if !r.destroy && (r.mayOverwrite() || r.keepExisting) {
		r.foreign[r.target] = false
	}
	switch {
	case r.killed || r.err != nil && r.resource.Exists() && r.action != replace:
		r.made, r.guest = false, r.guest && !wrote && r.action == update
	case !r.resource.Exists():
		r.forgetStanding()
	case r.action == create:
		r.at, r.made = r.target, r.before[r.target] == nil
		r.guest = r.Owns && other.made && other.at == r.target
	case r.err == nil:
		stays := r.action != replace && r.at == r.target
		r.at, r.made, r.guest = r.target, r.made && stays, r.guest && stays && !wrote
	}
}

// checkNextPlan requires a tracking sink to hold its configuration unless a plan
// says otherwise, and an untroubled apply to leave nothing to do.
func (r run) checkNextPlan() {
	if r.err != nil || r.faulty {
		r.Lag() // A plan can wait only for a write that state records.
	}
	next := r.trial.plan(flags{})
	quiet := next.planned && next.plan.Action == noOp
	fallsDue := r.due && strings.Contains(next.plan.Warnings, isDue)
	if r.err == nil && !r.faulty && !r.destroy && !quiet && !fallsDue {
		r.Errorf("the apply did not settle: the next plan is %s %v %s", next.plan.Action, next.err, next.plan.Warnings)
	}
	if live := r.live(); quiet && r.pin == "" && !maps.Equal(merged(live, r.values), live) {
		r.Errorf("the plan is empty, but %s holds %v and not %v", r.target, live, r.values)
	}
}
