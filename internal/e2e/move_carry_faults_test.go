//go:build acceptance

package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// carriedStack is a generated password and three copies of it, in the commit that moves them all.
type carriedStack struct {
	*world

	password string
	// moves has the generator first, since the copies read what it stores.
	moves []*pendingMove
}

type pendingMove struct {
	providertest.Resource

	fromType, oldState string
	block              func(value string) string
}

func newCarriedStack(w *world) *carriedStack {
	s := &carriedStack{world: w, password: w.marker()}
	w.emptySecret("generated")
	s.moves = []*pendingMove{{
		Resource: providertest.Resource{Type: "mayfly_secretsmanager_secret_data"},
		fromType: "random_password", oldState: toJSON(data{"result": s.password}),
		block: func(string) string { return fmt.Sprintf(carryingBlock, "generated", "") },
	}}
	for _, kind := range sinkKinds {
		if kind.traits.PeerType == "" || kind.traits.RemovesKeys {
			continue
		}
		service := kind.service(service{w, kind})
		service.Make("copy", data{"password": s.password})
		s.moves = append(s.moves, &pendingMove{
			Resource: providertest.Resource{Type: "mayfly_" + kind.name}, fromType: kind.traits.PeerType, oldState: service.PeerState("copy"),
			block: func(value string) string {
				content := toJSON(value)
				if kind.traits.Keyed {
					content = toJSON(data{"password": value})
				}
				return fmt.Sprintf(`{%s, %q: %s}`, service.Arguments("copy", ""), kind.traits.Value, content)
			},
		})
	}
	return s
}

// copies tells each copy from a later object or version.
func (s *carriedStack) copies() []string {
	version := must(s.secretsManager().GetSecretValue(s.Context(), &secretsmanager.GetSecretValueInput{SecretId: new("copy")}))
	parameter := s.describeParameter("/copy")
	return []string{
		string(s.kubeSecret("copy").UID), s.kubeData("copy")["password"], *version.VersionId, fmt.Sprint(parameter.Version, parameter.LastModifiedDate),
	}
}

// run plans and applies the first moves, and returns whether the plan was empty.
func (s *carriedStack) run(ctx context.Context, count int, beforeApply func()) (empty bool, err error) {
	provider, plans, value := s.inProcess(""), []*providertest.Plan{}, providertest.Unknown
	empty = true
	for _, m := range s.moves[:count] {
		if !m.Exists() {
			s.ok(m.Move(ctx, provider, m.fromType, m.oldState))
		}
		plan, err := m.Plan(ctx, provider, m.block(value), providertest.Options{CreateBeforeDestroy: true})
		if err != nil {
			return false, err
		}
		if plan.Action != providertest.NoOp && plan.Action != providertest.Update {
			s.Fatalf("the plan of %s shows %s", m.Type, plan.Action)
		}
		if plans, empty = append(plans, plan), empty && plan.Action == providertest.NoOp; plans[0].Action == providertest.NoOp {
			value = s.liveMembers("generated")["password"]
		}
	}

	beforeApply()
	provider = s.inProcess("")
	for i, m := range s.moves[:count] {
		if i > 0 && (s.moves[0].State().Get("carrying") == "true" || ctx.Err() != nil) {
			plans[i].Action = providertest.NoOp // Terraform saves the move of a resource that it does not reach.
		} else if i > 0 {
			value = s.liveMembers("generated")["password"]
		}
		_, failure := m.Apply(ctx, provider, plans[i], m.block(value))
		err = errors.Join(err, failure)
	}
	return empty, err
}

// stopAt makes one call of the apply go wrong, and returns how many the apply made.
func (s *carriedStack) stopAt(call int64, how string) int64 {
	ctx, kill := context.WithCancel(s.Context())
	defer kill()
	faults := map[string]tap.Fault{
		"an error":     tap.Refuse(http.StatusBadRequest, "ValidationException", "not today"),
		"a lost reply": unrecorded,
		"a kill":       tap.Unheard(func(x tap.Exchange) { kill(); tap.Reset(x) }),
	}
	var calls atomic.Int64
	_, err := s.run(ctx, len(s.moves), func() {
		for _, server := range []*tap.Tap{s.AWSTap, s.KubeTap} {
			server.Inject("", tap.Always, func(x tap.Exchange) {
				if calls.Add(1) == call {
					faults[how](x)
				} else {
					x.Pass()
				}
			})
		}
	})
	s.AWSTap.Heal()
	s.KubeTap.Heal()
	equal(s.world, "Terraform would blame the provider", errors.Is(err, providertest.ErrInconsistent), false)
	s.output(fmt.Sprint(err)).lacks(s.password)
	if ctx.Err() != nil {
		for _, m := range s.moves {
			m.Forget() // Nothing was saved, so the next run moves the old state again.
		}
	}
	return calls.Load()
}

// meddle does what a user might do after a failed apply.
func (s *carriedStack) meddle(how string) {
	generator := s.moves[0]
	carrying := generator.State().Get("carrying") == "true"
	switch {
	case how == "target":
		_, err := s.run(s.Context(), 1, func() {})
		s.ok(err)
	case how == "revert" && carrying:
		_, err := generator.Plan(s.Context(), s.inProcess(""), "", providertest.Options{})
		s.refusal(err).has(notStoredYet)
	case how == "taint" && carrying:
		generator.Tainted = true
		_, err := s.run(s.Context(), len(s.moves), func() {})
		s.refusal(err).has(notStoredYet)
		plan, err := generator.Plan(s.Context(), s.inProcess(""), generator.block(""), providertest.Options{NoRefresh: true})
		s.ok(err)
		_, err = generator.Apply(s.Context(), s.inProcess(""), plan, generator.block(""))
		s.refusal(err).has(notStoredYet)
		generator.Tainted = false
	}
}

func TestACopyIsSparedThoughTheCarryBeforeItFailedOnce(t *testing.T) {
	s := newCarriedStack(alone(t))
	// The old state has been refreshed since this edit, so the parameter's version shows nothing.
	byHand := s.putParameter("/copy", s.marker())
	s.moves[2].oldState = parameterService{service{w: s.world}}.PeerState("copy")
	s.AWSTap.Inject("secretsmanager:PutSecretValue", 1, tap.Deny)
	for _, failure := range []string{"cannot call", "a move never writes"} {
		_, err := s.run(s.Context(), len(s.moves), func() {})
		s.refusal(err).has(failure)
	}
	equal(s.world, "the parameter", s.liveParameter("/copy"), byHand)
}

func TestAMoveThatIsStoppedAtAnyCallLosesNothing(t *testing.T) {
	slow(t)
	calls := newCarriedStack(alone(t)).stopAt(0, "")
	random := rand.New(rand.NewPCG(26, 0)) //nolint:gosec // It must repeat.
	var group errgroup.Group
	group.SetLimit(8)
	for call := range calls {
		for _, how := range []string{"an error", "a lost reply", "a kill"} {
			next := []string{"apply", "revert", "taint", "target"}[random.IntN(4)]
			group.Go(func() error {
				t.Run(fmt.Sprintf("%s at call %d, then %s", how, call+1, next), func(t *testing.T) {
					s := newCarriedStack(newWorld(t, ""))
					before := s.copies()
					s.stopAt(call+1, how)
					s.meddle(next)
					for _, wantEmpty := range []bool{false, true} {
						empty, err := s.run(s.Context(), len(s.moves), func() {})
						s.ok(err)
						equal(s.world, "the last plan is empty", empty || !wantEmpty, true)
					}
					equal(s.world, "the stored value", s.liveMembers("generated"), data{"password": s.password})
					equal(s.world, "the copies", s.copies(), before)
					for _, m := range s.moves {
						s.output(m.Stored()).lacks(s.password)
					}
				})
				return nil
			})
		}
	}
	_ = group.Wait()
}
