package sink

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/managed"
)

// New returns the resource that runs the life cycle on a store.
func New[M, P any](store Store[M, P]) resource.Resource {
	return &adapter[M, P]{store: store, kind: store.Kind()}
}

type adapter[M, P any] struct {
	store Store[M, P]
	kind  Kind

	// These are nil until the provider is configured.
	clients *clients.Clients
	run     *run
	cache   *cache[M, P]
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithMoveState
	resource.ResourceWithIdentity
} = &adapter[struct{}, struct{}]{}

func (a *adapter[M, P]) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + a.kind.Name
	// An update can follow a new target, or make an object that has gone in a new place.
	resp.ResourceBehavior.MutableIdentity = true
}

func (a *adapter[M, P]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = a.store.Schema()
	addCommon(resp.Schema.Attributes)
}

func (a *adapter[M, P]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if a.clients, _ = req.ProviderData.(*clients.Clients); a.clients != nil {
		a.run, a.cache = clients.Shared[run](a.clients), clients.Shared[cache[M, P]](a.clients)
	}
}

// ValidateConfig runs again before each plan, when more of the values are known.
func (a *adapter[M, P]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	diags := &resp.Diagnostics
	req.Config.Raw, _ = fillUnknownBlocks(req.Config.Raw)
	config := managed.Decode[M](ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	d := a.declare(config, diags)
	if diags.HasError() {
		return
	}
	if a.cache != nil {
		a.cache.validated.add(d)
		a.cache.decoded.keep(req.Config.Raw, config)
	}
	// Only the plan can tell a null value from one that is still to be filled in.
	if !d.Null {
		a.store.Validate(config, d.Content, diags)
	}
	if d.KeepExisting.ValueBool() && !d.Pins.Set() {
		diags.AddAttributeError(path.Root("keep_existing"), "`keep_existing` needs a pin", fmt.Sprintf(
			"A sink with no pin writes whatever differs, so it would replace the kept value at the next apply.\n\nSet `%s`, or remove `keep_existing`.", a.kind.Pin))
	}
	if !d.RotateAfter.IsNull() && !d.Pins.Set() {
		diags.AddAttributeError(path.Root("rotate_after"), "`rotate_after` needs a pin", fmt.Sprintf(
			"A sink with no pin follows its source, so it has no value of its own to rotate.\n\n"+
				"If a generator feeds this sink, set `%s`. Otherwise, put `rotate_after` on the sink that stores the source.", a.kind.Pin))
	}
	if both := d.Values.among(d.released()); len(both) > 0 {
		diags.AddAttributeError(path.Root("release_keys"), "A key is both declared and released", fmt.Sprintf(
			"`release_keys` gives up keys that are no longer declared, but these still are: %s.\n\nTake them out of `%s`, or out of `release_keys`.", ListKeys(both), a.kind.Value))
	}
}

func (a *adapter[M, P]) declare(config *M, diags *diag.Diagnostics) declaration {
	return declaration{Arguments: a.store.Arguments(config), Content: a.store.Content(config, diags)}
}

func (a *adapter[M, P]) instance(diags *diag.Diagnostics) *Instance[M, P] {
	return &Instance[M, P]{Clients: a.clients, Diags: diags}
}

// doing names the task for errors and logs, such as `read Secret "shop/db"`.
func (a *adapter[M, P]) doing(ctx context.Context, verb string, model *M) context.Context {
	return call.For(ctx, verb+" "+a.kind.Noun, a.store.Arguments(model).Name)
}

// label names the object in a warning, such as `Secret "shop/db"`.
func (a *adapter[M, P]) label(ctx context.Context, model *M) string {
	return call.Task(call.For(ctx, a.kind.Noun, a.store.Arguments(model).Name))
}

// recorded is what the instance's state says.
func (a *adapter[M, P]) recorded(ctx context.Context, in *Instance[M, P]) record {
	prior := a.store.Arguments(in.Prior)
	return record{
		Private: in.Private, label: a.label(ctx, in.Prior), address: prior.Address,
		pins: prior.Pins, age: prior.Age, carrying: prior.carrying(),
	}
}

// atPrior returns the instance as its state describes it, to work on the object that it has had so far.
func (in *Instance[M, P]) atPrior() *Instance[M, P] {
	prior := *in
	prior.Model = in.Prior
	return &prior
}
