package providertest

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Sink is one managed resource and its state. It follows Terraform's protocol
// for create, refresh, update in place and delete; Resource follows more of it.
type Sink struct {
	Provider *Provider
	Name     string // without its prefix

	state   *tfprotov6.DynamicValue
	private []byte
}

func (s *Sink) typeName() string {
	return "mayfly_" + s.Name
}

func (s *Sink) schema() *tfprotov6.Schema {
	return s.Provider.Schemas.ResourceSchemas[s.typeName()]
}

func (s *Sink) null() *tfprotov6.DynamicValue {
	null, _ := Encode(s.schema(), "null")
	return null
}

// Refresh reads the live object into state.
func (s *Sink) Refresh(ctx context.Context) (Result, error) {
	read, err := s.Provider.Server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: s.typeName(), CurrentState: s.state, Private: s.private})
	refreshed, err := result(s.schema(), read.NewState, read.Diagnostics, err)
	if err == nil {
		s.state, s.private = read.NewState, read.Private
	}
	return refreshed, err
}

// Plan validates the configuration and returns the planned state.
func (s *Sink) Plan(ctx context.Context, config string) (Result, error) {
	_, planned, err := s.plan(ctx, config)
	if err != nil {
		return Result{}, err
	}
	return result(s.schema(), planned.PlannedState, planned.Diagnostics, nil)
}

func (s *Sink) plan(ctx context.Context, config string) (*tfprotov6.DynamicValue, *tfprotov6.PlanResourceChangeResponse, error) {
	if s.state == nil {
		s.state = s.null()
	}
	encoded, err := Encode(s.schema(), config)
	if err != nil {
		return nil, nil, err
	}
	validated, err := s.Provider.Server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: s.typeName(), Config: encoded,
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err := errors.Join(err, failure(validated.Diagnostics)); err != nil {
		return nil, nil, err
	}
	// The framework plans each computed attribute anew, so the configuration serves as the proposal.
	planned, err := s.Provider.Server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: s.typeName(), Config: encoded, ProposedNewState: encoded, PriorState: s.state, PriorPrivate: s.private,
	})
	return encoded, planned, errors.Join(err, failure(planned.Diagnostics))
}

// Apply plans and then creates or updates.
func (s *Sink) Apply(ctx context.Context, config string) (Result, error) {
	encoded, planned, err := s.plan(ctx, config)
	if err != nil {
		return Result{}, err
	}
	return s.apply(ctx, encoded, planned.PlannedState, planned.PlannedPrivate)
}

// Destroy deletes the object.
func (s *Sink) Destroy(ctx context.Context) (Result, error) {
	return s.apply(ctx, s.null(), s.null(), s.private)
}

func (s *Sink) apply(ctx context.Context, config, planned *tfprotov6.DynamicValue, private []byte) (Result, error) {
	applied, err := s.Provider.Server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: s.typeName(), Config: config, PriorState: s.state, PlannedState: planned, PlannedPrivate: private,
	})
	if err == nil && applied.NewState != nil {
		s.state, s.private = applied.NewState, applied.Private
	}
	return result(s.schema(), applied.NewState, applied.Diagnostics, err)
}
