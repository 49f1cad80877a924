// Package sinktest holds the contract that every store passes, and a store that
// lives in memory. The contract speaks the plugin protocol, as Terraform would.
package sinktest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
)

// Data is content by key. A store with a single value has it under Key.
type Data = map[string]string

// Key is the key that every store can hold.
const Key = "password"

// Traits describe a store to the contract.
type Traits struct {
	Type       string // the resource type
	Value, Pin string // the names of these arguments
	// Revision is the attribute that a write changes.
	Revision string
	// PeerType is the type that a `moved` block can come from, if there is one.
	PeerType string

	Keyed bool
	// Owns says that the sink creates and deletes its object.
	Owns bool
	// Overwrites says that a create writes over a value unless told not to.
	Overwrites bool
	// RemovesKeys says that destroy removes the keys of an object that the sink does not own.
	RemovesKeys bool
	// Versioned says that a refresh sees what other writers have done to the value.
	Versioned bool
	// Unmarked says that the service has no place for a mark or a revision. A sink then knows
	// nothing of its guests, nor whether a write that went unrecorded has landed.
	Unmarked bool

	// fakeClock says that the service is in this process, so that a test can sleep for days.
	fakeClock bool
}

// Service is the world behind a store, as its other users see it. A target is an
// object's short name. The methods fail the test if they cannot do their work.
type Service interface {
	// Provider returns a provider that is configured for the service.
	Provider() *providertest.Provider
	// Arguments returns the JSON members that name the target, which may be
	// providertest.Unknown. A store that has metadata sets some to label.
	Arguments(target, label string) string
	ImportID(target string) string
	// PeerState is the target as Traits.PeerType would have it in state.
	PeerState(target string) string

	// Read returns nil if there is no such object.
	Read(target string) Data
	// Make deletes the target if it is there, and makes a new object of that name.
	Make(target string, content Data)
	// Edit sets some keys of the target.
	Edit(target string, content Data)
	// Drop removes one key of a Keyed store's target.
	Drop(target, key string)
	Remove(target string)

	// Lag lets earlier writes show, and makes the provider's reads trail its later ones, if the service's can.
	Lag()
	// LoseReply lets the next write land, and tells the provider that it failed.
	LoseReply()
	// DenyReads refuses every read of a value.
	DenyReads()
	// BeforeDelete calls hook while the next delete is on its way.
	BeforeDelete(hook func())
	// AfterWrite calls hook when the next write has landed, and before the provider hears of it.
	AfterWrite(hook func())
	// Heal ends the four above.
	Heal()
}

// block is one resource's configuration. What is zero is left out.
type block struct {
	target, label string
	values        Data
	pin           string
	rotateAfter   string
	overwrite     *bool
	keepExisting  bool
	release       []string
	// generated gives each key a new value whenever the block is evaluated.
	generated bool
}

// trial is one test's service and resource.
type trial struct {
	*testing.T
	Traits
	Service

	provider *providertest.Provider
	resource *providertest.Resource
	block
}

func newTrial(t *testing.T, traits Traits, service Service) *trial {
	s := &trial{T: t, Traits: traits, Service: service, provider: service.Provider(), resource: &providertest.Resource{Type: traits.Type}}
	s.block = block{target: "one", values: Data{Key: fresh()}}
	s.prepare("one")
	return s
}

// valuePrefix starts every value, so that one search finds any that leaks.
const valuePrefix = "hush-"

func fresh() string { return valuePrefix + rand.Text()[:10] }

// prepare makes the empty object that a sink which does not own one needs.
func (s *trial) prepare(target string) {
	if !s.Owns {
		s.Make(target, Data{})
	}
}

// other returns a second resource on the same service, with a copy of the block.
func (s *trial) other() *trial {
	second := *s
	second.resource, second.values = &providertest.Resource{Type: s.Type}, maps.Clone(s.values)
	return &second
}

// process starts a new provider process, and so ends the one before.
func (s *trial) process() *providertest.Provider {
	if err := s.provider.Restart(s.Context()); err != nil {
		s.Fatal(err)
	}
	return s.provider
}

func toJSON[T any](value T) string {
	encoded, _ := json.Marshal(value) // Only plain data comes here.
	return string(encoded)
}

func (s *trial) render(b block) string {
	if b.generated {
		b.values = maps.Clone(b.values)
		for key := range b.values {
			b.values[key] = fresh()
		}
	}
	members := []string{s.Arguments(b.target, b.label)}
	add := func(set bool, name, value string) {
		if set {
			members = append(members, fmt.Sprintf("%q: %s", name, value))
		}
	}
	add(s.Keyed && b.values != nil, s.Value, toJSON(b.values))
	add(!s.Keyed && b.values != nil, s.Value, toJSON(b.values[Key]))
	add(b.pin != "", s.Pin, toJSON(b.pin))
	add(b.rotateAfter != "", "rotate_after", toJSON(b.rotateAfter))
	add(b.overwrite != nil, "overwrite", toJSON(b.overwrite))
	add(b.keepExisting, "keep_existing", "true")
	add(b.release != nil, "release_keys", toJSON(b.release))
	return "{" + strings.Join(members, ", ") + "}"
}

// flags are a run's options, and more that only a test has.
type flags struct {
	providertest.Options

	destroy bool
	// atPlan changes the block for the first plan only, to make something unknown.
	atPlan func(*block)
	// between runs after the plan and before the apply.
	between func()
	// interrupted cancels the apply as its first write lands, and killed loses whatever state the apply would have saved.
	interrupted, killed bool
}

func (s *trial) plan(f flags) outcome {
	s.Helper()
	b, config := s.block, ""
	if f.atPlan != nil {
		f.atPlan(&b)
	}
	if !f.destroy {
		config = s.render(b)
	}
	plan, err := s.resource.Plan(s.Context(), s.process(), config, f.Options)
	return s.checked(outcome{t: s.T, plan: plan, planned: err == nil, err: err})
}

// run plans and applies.
func (s *trial) run(f flags) outcome {
	s.Helper()
	o := s.plan(f)
	if !o.planned {
		return o
	}
	if f.between != nil {
		f.between()
	}
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	if f.interrupted {
		s.AfterWrite(cancel)
	}
	if saved := *s.resource; f.killed {
		defer func() { *s.resource = saved }()
	}
	return s.carryOut(ctx, o, s.process())
}

func (s *trial) carryOut(ctx context.Context, o outcome, p *providertest.Provider) outcome {
	s.Helper()
	o.warnings, o.err = s.resource.Apply(ctx, p, o.plan, s.render(s.block))
	o.err = cmp.Or(o.err, s.resource.DestroyDeposed(ctx, p))
	return s.checked(o)
}

// checked holds every run to Terraform's rules, and to keeping values out of all that is saved or shown.
func (s *trial) checked(o outcome) outcome {
	s.Helper()
	if errors.Is(o.err, providertest.ErrInconsistent) {
		s.Error(o.err)
	}
	if shown := fmt.Sprint(o.plan.Value, o.plan.Warnings, o.warnings, o.err, s.resource.Stored()); strings.Contains(shown, valuePrefix) {
		s.Errorf("a value leaked: %s", shown)
	}
	return o
}

func (s *trial) apply() outcome {
	s.Helper()
	return s.run(flags{}).succeeds()
}

func (s *trial) destroy() {
	s.Helper()
	s.run(flags{destroy: true}).succeeds()
}

// settled requires an empty plan with nothing to say.
func (s *trial) settled() {
	s.Helper()
	s.plan(flags{}).succeeds().does(providertest.NoOp).isSilent()
}

func (s *trial) adopt(moved bool) {
	s.Helper()
	var err error
	if moved {
		err = s.resource.Move(s.Context(), s.process(), s.PeerType, s.PeerState(s.target))
	} else {
		err = s.resource.Import(s.Context(), s.process(), s.ImportID(s.target))
	}
	if err != nil {
		s.Fatal(err)
	}
}

// holds requires exactly this content. Nil is for no object at all.
func (s *trial) holds(target string, want Data) {
	s.Helper()
	if got := s.Read(target); !maps.Equal(got, want) || (got == nil) != (want == nil) {
		s.Fatalf("%s holds %v, want %v", target, got, want)
	}
}
