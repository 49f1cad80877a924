package providertest

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Resource is one managed resource, driven as Terraform drives it: a plan in
// one provider process, and then a second plan and the apply in another.
type Resource struct {
	Type    string
	Tainted bool

	current, deposed record
}

// record is an object in state. Its value is the zero Value if there is none.
type record struct {
	value   tftypes.Value
	private []byte
}

func (r record) exists() bool { return r.value.Type() != nil && !r.value.IsNull() }

// Action is what a plan will do.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Options are a run's flags and the resource's lifecycle block.
type Options struct {
	NoRefresh           bool
	Replace             bool
	CreateBeforeDestroy bool
	// StopsBeforeDestroy ends a replacement that creates first before its destroy, which is left to DestroyDeposed.
	StopsBeforeDestroy bool
	IgnoreChanges      []string // write-only arguments
}

// Plan is a saved plan.
type Plan struct {
	Result
	Action Action

	options Options
	prior   record // as refreshed
	private []byte
}

// State returns the resource's attributes.
func (r *Resource) State() Result { return Result{Value: r.current.value} }

// Exists reports whether the resource is in state.
func (r *Resource) Exists() bool { return r.current.exists() }

// Stored returns all that Terraform would write down of the resource, as text.
func (r *Resource) Stored() string {
	return r.current.value.String() + string(r.current.private)
}

// Set edits a string attribute in state, such as a date that a test cannot wait for.
func (r *Resource) Set(name, value string) {
	attributes := attributesOf(r.current.value)
	attributes[name] = tftypes.NewValue(tftypes.String, value)
	r.current.value = tftypes.NewValue(r.current.value.Type(), attributes)
}

// Forget drops the resource from state.
func (r *Resource) Forget() { *r = Resource{Type: r.Type} }

// session is the resource's view of one provider process.
type session struct {
	*Provider

	typeName string
	schema   *tfprotov6.Schema
	warnings string
}

func (r *Resource) on(p *Provider) *session {
	return &session{Provider: p, typeName: r.Type, schema: p.Schemas.ResourceSchemas[r.Type]}
}

func (s *session) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	if value.Type() == nil {
		value = tftypes.NewValue(s.schema.ValueType(), nil)
	}
	encoded, _ := tfprotov6.NewDynamicValue(s.schema.ValueType(), value) // It came from this schema.
	return &encoded
}

func (s *session) decode(encoded *tfprotov6.DynamicValue) (value tftypes.Value) {
	if encoded != nil {
		value, _ = encoded.Unmarshal(s.schema.ValueType()) // The framework wrote it.
	}
	return value
}

func (s *session) heard(diags []*tfprotov6.Diagnostic, err error) error {
	s.warnings += messages(diags, tfprotov6.DiagnosticSeverityWarning)
	return errors.Join(err, failure(diags))
}

// Import puts an object in state, as an `import` block does before its refresh.
func (r *Resource) Import(ctx context.Context, p *Provider, id string) error {
	s := r.on(p)
	imported, err := p.Server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: r.Type, ID: id})
	if err := s.heard(imported.Diagnostics, err); err != nil {
		return err
	}
	r.current, r.Tainted = record{s.decode(imported.ImportedResources[0].State), imported.ImportedResources[0].Private}, false
	return nil
}

// Move puts another resource type's state, given as JSON, in state.
func (r *Resource) Move(ctx context.Context, p *Provider, fromType, state string) error {
	s := r.on(p)
	moved, err := p.Server.MoveResourceState(ctx, &tfprotov6.MoveResourceStateRequest{
		SourceTypeName: fromType, SourceState: &tfprotov6.RawState{JSON: []byte(state)}, TargetTypeName: r.Type,
	})
	if err := s.heard(moved.Diagnostics, err); err != nil {
		return err
	}
	r.current, r.Tainted = record{s.decode(moved.TargetState), moved.TargetPrivate}, false
	return nil
}

// Plan refreshes and plans. An empty configuration plans a destroy.
func (r *Resource) Plan(ctx context.Context, p *Provider, config string, options Options) (*Plan, error) {
	s, plan := r.on(p), &Plan{options: options, prior: r.current}
	defer func() { plan.Warnings = s.warnings }()
	if plan.prior.exists() && !options.NoRefresh {
		refreshed, err := s.refresh(ctx, plan.prior)
		if err != nil {
			return plan, err
		}
		plan.prior = refreshed
	}
	if config == "" {
		if plan.Action, plan.private = NoOp, plan.prior.private; plan.prior.exists() {
			plan.Action = Delete
			null := s.encode(tftypes.Value{})
			reply, err := p.Server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
				TypeName: r.Type, Config: null, PriorState: s.encode(plan.prior.value), PriorPrivate: plan.prior.private, ProposedNewState: null,
			})
			return plan, s.heard(reply.Diagnostics, err)
		}
		return plan, nil
	}

	// A tainted resource is planned as a create, with nothing of its state. One that a refresh has dropped keeps its private state.
	from := plan.prior
	if r.Tainted {
		from = record{}
	}
	planned, replace, err := s.plan(ctx, config, from, options.IgnoreChanges)
	switch {
	case err != nil:
		return plan, err
	case !plan.prior.exists():
		plan.Action = Create
	case r.Tainted:
		plan.Action = Replace
	case replace || options.Replace:
		// Terraform plans the new object too, and drops that plan's warnings.
		warnings := s.warnings
		planned, _, err = s.plan(ctx, config, record{private: planned.private}, nil)
		plan.Action, s.warnings = Replace, warnings
	case planned.value.Equal(plan.prior.value):
		plan.Action = NoOp
	default:
		plan.Action = Update
	}
	plan.Value, plan.private = planned.value, planned.private
	return plan, err
}

func (s *session) refresh(ctx context.Context, object record) (record, error) {
	read, err := s.Server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: s.typeName, CurrentState: s.encode(object.value), Private: object.private})
	return record{s.decode(read.NewState), read.Private}, s.heard(read.Diagnostics, err)
}

func (s *session) config(config string) (tftypes.Value, error) {
	encoded, err := Encode(s.schema, config)
	return s.decode(encoded), err
}

func (s *session) plan(ctx context.Context, configJSON string, prior record, ignored []string) (planned record, replace bool, err error) {
	config, err := s.config(configJSON)
	if err != nil {
		return record{}, false, err
	}
	validated, err := s.Server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: s.typeName, Config: s.encode(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err := s.heard(validated.Diagnostics, err); err != nil {
		return record{}, false, err
	}
	if prior.exists() {
		config = withNulls(config, ignored)
	}
	reply, err := s.Server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: s.typeName, Config: s.encode(config), PriorState: s.encode(prior.value), PriorPrivate: prior.private,
		ProposedNewState: s.encode(propose(s.schema.Block, prior.value, config)),
	})
	if err := s.heard(reply.Diagnostics, err); err != nil {
		return record{}, false, err
	}
	planned = record{s.decode(reply.PlannedState), reply.PlannedPrivate}
	// Terraform heeds only an attribute that the plan changes.
	replace = slices.ContainsFunc(reply.RequiresReplace, func(at *tftypes.AttributePath) bool {
		return prior.exists() && !valueAt(planned.value, at).Equal(valueAt(prior.value, at))
	})
	return planned, replace, followsConfig(s.schema.Block, prior.value, config, planned.value)
}

// Apply carries out a plan, with the configuration as it is by then. It returns
// the warnings. An error that Terraform would blame on the provider is ErrInconsistent.
func (r *Resource) Apply(ctx context.Context, p *Provider, plan *Plan, config string) (warnings string, err error) {
	s := r.on(p)
	r.current = plan.prior
	switch plan.Action {
	case NoOp:
	case Delete:
		err = s.destroy(ctx, &r.current, plan.private)
	case Create, Update:
		err = s.write(ctx, &r.current, plan, config)
	case Replace:
		err = r.replace(ctx, s, plan, config)
	}
	r.Tainted = r.Tainted && r.current.exists() && (err != nil || plan.Action != Replace) && plan.Action != Create
	return s.warnings, err
}

func (r *Resource) replace(ctx context.Context, s *session, plan *Plan, config string) error {
	if !plan.options.CreateBeforeDestroy {
		if err := s.destroy(ctx, &r.current, plan.private); err != nil {
			return err
		}
		return s.write(ctx, &r.current, plan, config)
	}
	var successor record
	if err := s.write(ctx, &successor, plan, config); err != nil {
		return err
	}
	deposed := r.current
	r.current, r.Tainted = successor, false
	if plan.options.StopsBeforeDestroy {
		r.deposed = deposed
		return nil
	}
	return s.destroy(ctx, &deposed, deposed.private)
}

func (s *session) destroy(ctx context.Context, object *record, private []byte) error {
	null := s.encode(tftypes.Value{})
	applied, err := s.Server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: s.typeName, Config: null, PriorState: s.encode(object.value), PlannedState: null, PlannedPrivate: private,
	})
	if err = s.heard(applied.Diagnostics, err); err == nil {
		*object = record{}
	} else if left := (record{s.decode(applied.NewState), applied.Private}); left.exists() {
		*object = left
	}
	return err
}

func (s *session) write(ctx context.Context, object *record, first *Plan, configJSON string) error {
	if !object.exists() {
		*object = record{}
	}
	second, replace, err := s.plan(ctx, configJSON, *object, first.options.IgnoreChanges)
	switch {
	case err != nil:
		return err
	case replace:
		return inconsistent("the second plan turned an update into a replacement")
	}
	if err := agrees("the second plan", first.Value, second.value); err != nil {
		return err
	}
	return s.apply(ctx, object, second, configJSON)
}

// apply makes no call for a plan that changes nothing.
func (s *session) apply(ctx context.Context, object *record, planned record, configJSON string) error {
	if object.exists() && planned.value.Equal(object.value) {
		return nil
	}
	config, _ := s.config(configJSON)
	applied, err := s.Server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: s.typeName, Config: s.encode(config), PriorState: s.encode(object.value), PlannedState: s.encode(planned.value), PlannedPrivate: planned.private,
	})
	result := record{s.decode(applied.NewState), applied.Private}
	if result.exists() {
		*object = result
	}
	if err := s.heard(applied.Diagnostics, err); err != nil {
		return err
	}
	if !result.value.IsFullyKnown() {
		return inconsistent("the result has an unknown value")
	}
	return agrees("the result", planned.value, result.value)
}
