//go:build acceptance

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// sequence takes two resources through random steps, with lag on. Every run is a
// process of its own, so they stand for one state or two. Each run is judged by
// the action that its plan showed, and never by a warning.
type sequence struct {
	*poolWorld
	*rand.Rand

	steps []string
}

const stepsPerSequence = 14

// forSeeds runs the sequences side by side, since most of their time is spent waiting out lag.
func forSeeds(t *testing.T, seeds uint64, test func(*sequence)) {
	t.Helper()
	t.Parallel()
	var group sync.WaitGroup
	for seed := range seeds {
		group.Go(func() {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				s := &sequence{poolWorld: newWorld(t, "").withPool(), Rand: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // It must repeat.
				defer func() { t.Log("\n" + strings.Join(s.steps, "\n")) }()
				test(s)
			})
		})
	}
	group.Wait()
}

func (s *sequence) oneIn(n int) bool { return s.IntN(n) == 0 }

func (s *sequence) note(format string, args ...any) {
	s.steps = append(s.steps, fmt.Sprintf(format, args...))
}

func (s *sequence) require(holds bool, promise string) {
	s.Helper()
	if !holds {
		s.Fatal(promise)
	}
}

// outcome is a run whose plan has succeeded.
type outcome struct {
	plan   *providertest.Plan
	before providertest.Result // the state
	err    error
}

// run plans with one configuration and applies with another, in which nothing is
// unknown. Ctrl-C comes just after AWS has carried out interruptAt, unless that is "".
// The run may fail only by that, or with one of the refusals.
func (s *sequence) run(
	r *providertest.Resource, planned, applied string, options providertest.Options, interruptAt string, refusals ...string,
) (outcome, bool) {
	s.Helper()
	s.note("run %s, %+v, Ctrl-C at %q", planned, options, interruptAt)
	allowed := func(err error) {
		s.Helper()
		if err != nil {
			s.note("  failed: %.150s", s.refusal(err).text)
			refused := slices.ContainsFunc(refusals, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
			s.require(refused || (interruptAt != "" && strings.Contains(err.Error(), "interrupted")), "it failed for no good reason: "+err.Error())
		}
	}
	s.AWSTap.Forget()
	o := outcome{before: r.State()}
	o.plan, o.err = r.Plan(s.Context(), s.inProcess(""), planned, options)
	s.require(s.writes() == 0, "a plan wrote")
	if allowed(o.err); o.err != nil {
		return o, false
	}
	s.note("  %s", o.plan.Action)

	p, ctrlC := s.interruptible()
	if interruptAt != "" {
		s.AWSTap.Inject(interruptAt, 1, func(x tap.Exchange) {
			x.Pass()
			ctrlC()
		})
	}
	_, o.err = r.Apply(s.Context(), p, o.plan, applied)
	s.AWSTap.Heal()
	allowed(o.err)
	s.require(len(s.leaks(r.Stored()+o.plan.Warnings)) == 0, "a secret has leaked")
	return o, true
}

// replaceInTwoRuns is a replacement under create_before_destroy whose run ends after the create, so
// that the next run destroys the deposed object.
func (s *sequence) replaceInTwoRuns(r *providertest.Resource, config string, refusals ...string) {
	s.Helper()
	s.note("create before destroy, in two runs")
	successor := providertest.Resource{Type: r.Type}
	if o, _ := s.run(&successor, config, config, providertest.Options{}, "", refusals...); o.err != nil {
		return
	}
	deposed := *r
	*r = successor
	s.run(&deposed, "", "", providertest.Options{}, "")
	s.require(!deposed.Exists(), "the deposed object is still in state")
}

func (s *sequence) writes() (count int) {
	for _, call := range s.AWSTap.Calls("") {
		_, name, _ := strings.Cut(call.Operation, ":")
		if !strings.HasPrefix(name, "Describe") && !strings.HasPrefix(name, "Get") && !strings.HasPrefix(name, "List") {
			count++
		}
	}
	return count
}

// oneOf returns one of the choices, or "" two times in three.
func (s *sequence) oneOf(choices ...string) string {
	if s.oneIn(3) {
		return choices[s.IntN(len(choices))]
	}
	return ""
}

func (s *sequence) options() providertest.Options {
	return providertest.Options{NoRefresh: s.oneIn(6), Replace: s.oneIn(10), CreateBeforeDestroy: s.oneIn(2)}
}
