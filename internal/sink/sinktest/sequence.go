package sinktest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	stepsInSequence = 25
	extraKey        = "extra"
	// theirKey is never declared.
	theirKey = "theirs"
)

// sequence takes random steps, and after each runs Terraform and checks the promises.
type sequence struct {
	*trial

	random *rand.Rand
	// foreign marks the targets that another owner has made, and that no step has given to the sink.
	foreign map[string]bool

	// These describe the run that follows the current step.
	flags
	faulty bool
	before map[string]Data
}

type step struct {
	name string
	take func(*sequence)
}

func targets() []string { return []string{"one", "two"} }

func steps() []step {
	return []step{
		{"rotate the source", func(q *sequence) { q.values = merged(q.values, Data{Key: fresh()}) }},
		{"tamper", func(q *sequence) { q.editIfThere(Data{Key: fresh()}) }},
		{"another writer adds a key", func(q *sequence) {
			if q.Keyed {
				q.editIfThere(Data{theirKey: fresh()})
			}
		}},
		{"add or drop a key", (*sequence).toggleKey},
		{"set or change the pin", func(q *sequence) { q.pinGenerated(fresh()[len(valuePrefix):]) }},
		{"remove the pin", func(q *sequence) { q.pin, q.generated, q.keepExisting = "", false, false }},
		{"toggle keep_existing", func(q *sequence) { q.keepExisting = q.pin != "" && !q.keepExisting }},
		{"change overwrite", func(q *sequence) { q.overwrite = []*bool{nil, nil, new(false), new(true)}[q.random.IntN(4)] }},
		{"edit metadata", func(q *sequence) { q.label = strings.ToLower(fresh()[len(valuePrefix):]) }},
		{"replace, destroying first", func(q *sequence) { q.Options = replacing(false).Options }},
		{"replace, creating first", func(q *sequence) { q.Options = replacing(true).Options }},
		{"taint", func(q *sequence) { q.resource.Tainted = q.resource.Exists() }},
		{"change the target", func(q *sequence) { q.target = targets()[q.random.IntN(2)] }},
		{"the target is unknown", func(q *sequence) { q.atPlan = unknownTarget }},
		{"the value is unknown", func(q *sequence) {
			q.atPlan = func(b *block) { b.values, b.generated = merged(b.values, unknownData()), false }
		}},
		{"another owner makes it anew", (*sequence).recreate},
		{"another owner makes it anew after the plan", func(q *sequence) {
			q.faulty, q.between = true, func() { q.recreate(); q.remember() }
		}},
		{"lose a reply", func(q *sequence) { q.faulty = true; q.LoseReply() }},
		{"lose the state", func(q *sequence) { q.resource.Forget() }},
		{"deny the plan's reads", func(q *sequence) { q.faulty, q.between = true, q.Heal; q.DenyReads() }},
		{"skip the refresh", func(q *sequence) { q.faulty, q.NoRefresh = true, true }},
		{"import", func(q *sequence) { q.adoptIfThere(false) }},
		{"move", func(q *sequence) { q.adoptIfThere(q.PeerType != "") }},
		{"destroy", func(q *sequence) { q.flags.destroy = true }},
	}
}

func unknownData() Data {
	var b block
	unknownValue(&b)
	return b.values
}

func (q *sequence) editIfThere(content Data) {
	if q.live() != nil {
		q.Edit(q.target, content)
	}
}

func (q *sequence) toggleKey() {
	if !q.Keyed {
		return
	}
	if _, declared := q.values[extraKey]; declared {
		q.values = Data{Key: q.values[Key]}
	} else {
		q.values = merged(q.values, Data{extraKey: fresh()})
	}
	if q.pin != "" {
		q.pin += "k"
	}
}

func (q *sequence) recreate() {
	q.theirs(q.target)
	q.foreign[q.target] = true
}

func (q *sequence) adoptIfThere(moved bool) {
	if q.live()[Key] != "" {
		q.adopt(moved)
		q.foreign[q.target] = false
		// Terraform refreshes what it has just imported or moved.
		q.NoRefresh = false
	}
}

func (q *sequence) remember() {
	for _, target := range targets() {
		q.before[target] = q.Read(target)
	}
}

func runSequence(s *trial, seed uint64) {
	q := &sequence{trial: s, random: rand.New(rand.NewPCG(seed, 0)), foreign: map[string]bool{}, before: map[string]Data{}} //nolint:gosec // It must repeat.
	q.prepare("two")
	all := steps()
	for range stepsInSequence {
		q.flags, q.faulty = flags{}, false
		// Two steps before one run find what neither does alone.
		for range 1 + q.random.IntN(2) {
			next := all[q.random.IntN(len(all))]
			q.Log(next.name)
			next.take(q)
		}
		q.remember()
		priorPin := q.resource.State().Get(q.Pin)
		o := q.run(q.flags)
		q.Heal()
		q.Logf("  => %s %.100v", o.plan.Action, o.err)
		q.checkChanges(o, priorPin)
		q.checkNextPlan(o)
		if q.Failed() {
			return
		}
	}
}

// checkChanges holds each value that the run changed or removed to a reason that the user gave or saw.
func (q *sequence) checkChanges(o outcome, priorPin string) {
	mayOverwrite := (q.overwrite == nil && q.Overwrites) || (q.overwrite != nil && *q.overwrite)
	newPin := priorPin != q.pin && !strings.HasPrefix(priorPin, "<")
	shown := o.plan.Action == replace || q.flags.destroy ||
		slices.ContainsFunc([]string{replacesLiveValue, madeAnew, "This plan removes"}, func(warning string) bool { return strings.Contains(o.plan.Warnings, warning) })
	// No plan can warn of what appears after it, and `overwrite = true` silences a store that overwrites anyway.
	unforeseeable := mayOverwrite && (q.faulty || q.atPlan != nil || (q.Overwrites && q.overwrite != nil))

	for _, target := range targets() {
		after := q.Read(target)
		for key, value := range q.before[target] {
			switch {
			case after[key] == value:
			case q.foreign[target] && (!mayOverwrite || target != q.target || after[key] == ""):
				q.Errorf("%s of another's %s was changed", key, target)
			case key == theirKey && (!q.Owns || (o.plan.Action != replace && !shown && target == q.target)):
				q.Errorf("another writer's key in %s is gone", target)
			case q.pin != "" && !newPin && !shown && !unforeseeable:
				q.Errorf("the pinned %s of %s was changed without a word; the plan said: %s", key, target, o.plan.Warnings)
			}
		}
	}
	// A create that was allowed to keep or overwrite a value has taken it over.
	if !q.flags.destroy && (mayOverwrite || q.keepExisting) {
		q.foreign[q.target] = false
	}
}

// checkNextPlan requires a tracking sink to hold its configuration unless a plan
// says otherwise, and an untroubled apply to leave nothing to do.
func (q *sequence) checkNextPlan(o outcome) {
	next := q.plan(flags{})
	quiet := next.planned && next.plan.Action == noOp
	if o.err == nil && !q.faulty && !q.flags.destroy && !quiet {
		q.Errorf("the apply did not settle: the next plan is %s %v %s", next.plan.Action, next.err, next.plan.Warnings)
	}
	if live := q.live(); quiet && q.pin == "" && !maps.Equal(merged(live, q.values), live) {
		q.Errorf("the plan is empty, but %s holds %v and not %v", q.target, live, q.values)
	}
}
