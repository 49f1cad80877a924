package sinktest

import (
	"math/rand/v2"
	"strings"
)

const (
	stepsInSequence = 25
	extraKey        = "extra"
	// theirKey is never declared, and siblingKey only by the second resource.
	theirKey   = "theirs"
	siblingKey = "sibling"
)

// sequence takes random steps, and after each runs Terraform and checks the promises.
type sequence struct {
	// actor is the resource that the current step is for.
	*actor

	random *rand.Rand
	// actors are one resource, the same in a second state, and on a shared object a second resource with a key of its own.
	actors []*actor
	// foreign marks the targets that another owner has made, and that no step has given to a sink.
	foreign map[string]bool

	// These describe the run that follows the current step.
	flags
	faulty bool
	before map[string]Data
}

// actor is a resource, and what the test knows of it without asking the provider.
type actor struct {
	*trial

	key string // the one that it always declares
	// at is the target that its state describes, or "".
	at string
	// made says that it created the object there. guest says that it has only kept a value that the other actor made.
	made, guest bool
	// due says that it has been aged since its value last changed.
	due bool
	// numbered is the value that the number in its state stands for, or "" if that is not known.
	numbered string
}

type step struct {
	name string
	take func(*sequence)
}

func targets() []string { return []string{"one", "two"} }

func word() string { return strings.ToLower(fresh()[len(valuePrefix):]) }

func steps() []step {
	return []step{
		{"rotate the source", func(q *sequence) { q.values = merged(q.values, Data{q.key: fresh()}) }},
		{"rotate the live value elsewhere", func(q *sequence) { q.editIfThere(Data{q.key: fresh()}) }},
		{"another writer adds a key", func(q *sequence) {
			if q.Keyed {
				q.editIfThere(Data{theirKey: fresh()})
			}
		}},
		{"add or drop a key", (*sequence).toggleKey},
		{"set or change the pin", func(q *sequence) { q.pinGenerated(word()) }},
		{"pin and keep", func(q *sequence) { q.pinGenerated(word()); q.keepExisting = true }},
		{"remove the pin", func(q *sequence) { q.pin, q.generated, q.keepExisting, q.rotateAfter = "", false, false, "" }},
		{"toggle keep_existing", func(q *sequence) { q.keepExisting = q.pin != "" && !q.keepExisting }},
		{"let it fall due", (*sequence).fallDue},
		{"change overwrite", func(q *sequence) { q.overwrite = []*bool{nil, nil, new(false), new(true)}[q.random.IntN(4)] }},
		{"edit metadata", func(q *sequence) { q.label = word() }},
		{"replace, destroying first", func(q *sequence) { q.Options = replacing(false).Options }},
		{"replace, creating first", func(q *sequence) { q.Options = replacing(true).Options }},
		{"replace, creating first, and destroy in a later run", func(q *sequence) { q.Options = interruptedReplacement().Options }},
		{"taint, creating first, and destroy in a later run", func(q *sequence) {
			q.Options, q.resource.Tainted = interruptedReplacement().Options, q.resource.Exists()
		}},
		{"taint", func(q *sequence) { q.resource.Tainted = q.resource.Exists() }},
		{"change the target", (*sequence).retarget},
		{"the target is unknown", func(q *sequence) { q.atPlan = unknownTarget }},
		{"change the target unseen", func(q *sequence) { q.retarget(); q.atPlan = unknownTarget }},
		{"the value is unknown", func(q *sequence) {
			q.atPlan = func(b *block) { b.values, b.generated = merged(b.values, Data{q.key: unknown}), false }
		}},
		{"another owner makes it anew", (*sequence).recreate},
		{"another owner makes it anew after the plan", func(q *sequence) {
			q.faulty, q.between = true, func() { q.recreate(); q.remember() }
		}},
		{"lose a reply", func(q *sequence) { q.faulty = true; q.LoseReply() }},
		{"interrupt", func(q *sequence) { q.faulty, q.interrupted = true, true }},
		{"kill", func(q *sequence) { q.faulty, q.killed = true, true }},
		{"lose the state", func(q *sequence) { q.resource.Forget(); q.forgetStanding() }},
		{"deny the plan's reads", func(q *sequence) { q.faulty, q.between = true, q.Heal; q.DenyReads() }},
		{"skip the refresh", func(q *sequence) { q.faulty, q.NoRefresh = true, true }},
		{"import", func(q *sequence) { q.adoptIfThere(false) }},
		{"move", func(q *sequence) { q.adoptIfThere(q.PeerType != "") }},
		{"destroy", func(q *sequence) { q.destroy = true }},
	}
}

func (q *sequence) retarget() { q.target = targets()[q.random.IntN(2)] }

func (q *sequence) editIfThere(content Data) {
	if q.live() != nil {
		q.Edit(q.target, content)
	}
}

func (q *sequence) toggleKey() {
	if !q.Keyed || q.key != Key {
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

func (q *sequence) fallDue() {
	if q.pin != "" && q.resource.Exists() {
		q.rotateAfter, q.due = "90d", true
		q.age(91 * day)
	}
}

func (q *sequence) recreate() {
	q.theirs(q.target)
	q.foreign[q.target] = true
	for _, a := range q.actors {
		a.made, a.guest, a.numbered = false, false, ""
	}
}

func (a *actor) forgetStanding() {
	a.at, a.made, a.guest, a.due, a.numbered = "", false, false, false, ""
}

func (q *sequence) adoptIfThere(moved bool) {
	if q.live()[Key] != "" {
		q.adopt(moved)
		q.forgetStanding()
		q.at, q.foreign[q.target] = q.target, false
		// Terraform refreshes what it has just imported or moved.
		q.NoRefresh = false
	}
}

func (q *sequence) remember() {
	for _, target := range targets() {
		q.before[target] = q.Read(target)
	}
}

func newSequence(s *trial, seed uint64) *sequence {
	q := &sequence{random: rand.New(rand.NewPCG(seed, 0)), foreign: map[string]bool{}, before: map[string]Data{}} //nolint:gosec // It must repeat.
	s.prepare("two")
	if seed%2 == 1 {
		s.pinGenerated("1")
		s.keepExisting = true
	}
	q.actors = []*actor{{trial: s, key: Key}, {trial: s.other(), key: Key}}
	if shares(s.Traits) {
		sibling := s.other()
		sibling.values = Data{siblingKey: fresh()}
		q.actors = append(q.actors, &actor{trial: sibling, key: siblingKey})
	}
	return q
}

func runSequence(s *trial, seed uint64) {
	q, all := newSequence(s, seed), steps()
	for range stepsInSequence {
		// Half of the runs are the first resource's.
		turn := q.random.IntN(2) * (1 + q.random.IntN(len(q.actors)-1))
		q.actor, q.flags, q.faulty = q.actors[turn], flags{}, false
		// Two steps before one run find what neither does alone.
		for range 1 + q.random.IntN(2) {
			next := all[q.random.IntN(len(all))]
			q.Logf("resource %d: %s", turn, next.name)
			next.take(q)
		}
		q.remember()
		q.Lag()
		prior := q.resource.State()
		o := q.run(q.flags)
		q.Heal()
		q.Logf("  => %s %.100v", o.plan.Action, o.err)
		q.judge(o, prior)
		if q.Failed() {
			return
		}
	}
}
