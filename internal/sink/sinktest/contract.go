package sinktest

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/providertest"
)

// Suite is the contract for one store.
type Suite struct {
	Traits
	// NewService returns an empty service that no other test uses.
	NewService func(*testing.T) Service
	// Sequences is how many seeded sequences of steps to run.
	Sequences int
}

// clause is one promise. It applies to the stores for which applies is true.
type clause struct {
	name    string
	applies func(Traits) bool
	test    func(*trial)
}

func always(Traits) bool        { return true }
func keyed(t Traits) bool       { return t.Keyed }
func owns(t Traits) bool        { return t.Owns }
func deletes(t Traits) bool     { return t.Owns || t.RemovesKeys }
func shares(t Traits) bool      { return t.Keyed && !t.Owns }
func refuses(t Traits) bool     { return !t.Overwrites }
func overwrites(t Traits) bool  { return t.Overwrites }
func marked(t Traits) bool      { return !t.Unmarked }
func deletesKeys(t Traits) bool { return t.Keyed && deletes(t) }

// both is for a clause that needs two traits.
func both(a, b func(Traits) bool) func(Traits) bool {
	return func(t Traits) bool { return a(t) && b(t) }
}

// Run holds the store to the whole contract.
func (s Suite) Run(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*trial){}
	clauses := slices.Concat(valueClauses(), ownerClauses(), guestClauses(), replacementClauses(), keyClauses(), ageClauses(), moveClauses())
	for _, c := range clauses {
		if c.applies(s.Traits) {
			tests[c.name] = c.test
		}
	}
	for seed := range s.Sequences {
		tests[fmt.Sprint("sequence ", seed)] = func(s *trial) { runSequence(s, uint64(seed)) } //nolint:gosec // It is small and not negative.
	}

	// On a real service most of the time is spent waiting out a lag that might be there.
	// So the tests run side by side, without each holding one of the suite's parallel slots.
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for name, test := range tests {
		group.Go(func() error {
			t.Run(name, func(t *testing.T) {
				run := func(t *testing.T) { test(newTrial(t, s.Traits, s.NewService(t))) }
				if s.fakeClock {
					synctest.Test(t, run)
				} else {
					run(t)
				}
			})
			return nil
		})
	}
	_ = group.Wait()
}

const sideBySide = 8

const (
	unknown = providertest.Unknown

	noOp    = providertest.NoOp
	create  = providertest.Create
	update  = providertest.Update
	replace = providertest.Replace

	replacesLiveValue = "replaces a live value"
	anothersMark      = "another Mayfly resource's mark"
	madeAnew          = "made anew"
)

func (s *trial) revision() string { return s.resource.State().Get(s.Revision) }

// pinGenerated points the block at a generator under a pin.
func (s *trial) pinGenerated(pin string) { s.pin, s.generated = pin, true }

// live returns what the block's target holds now.
func (s *trial) live() Data { return s.Read(s.target) }

// rotated requires a value under Key other than the one before.
func (s *trial) rotated(before Data) {
	s.Helper()
	if now := s.live()[Key]; now == "" || now == before[Key] {
		s.Fatalf("the value is %q, and was %q", now, before[Key])
	}
}

// theirs makes the target another writer's, and returns its content.
func (s *trial) theirs(target string) Data {
	content := Data{Key: fresh()}
	s.Make(target, content)
	return content
}

func unknownTarget(b *block) { b.target = providertest.Unknown }
func unknownValue(b *block)  { b.values, b.generated = Data{Key: providertest.Unknown}, false }
func unknownPin(b *block)    { b.pin = providertest.Unknown }

// eachAdoption runs a test for an import, and for a move if the store has one.
func (s *trial) eachAdoption(test func(moved bool)) {
	test(false)
	if s.PeerType != "" {
		s.resource.Forget()
		s.block = block{target: s.target, values: Data{Key: fresh()}}
		test(true)
	}
}
