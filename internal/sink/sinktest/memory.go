package sinktest

import (
	"context"
	"maps"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
)

// memoryStore is a store of any scope, on a memory.
type memoryStore struct {
	memory *memory
	kind   sink.Kind
}

type memoryModel struct {
	Name         types.String `tfsdk:"name"`
	Label        types.String `tfsdk:"label"`
	Value        types.String `tfsdk:"value_wo"`
	Data         types.Map    `tfsdk:"data_wo"`
	Pin          types.String `tfsdk:"pin"`
	Overwrite    types.Bool   `tfsdk:"overwrite"`
	KeepExisting types.Bool   `tfsdk:"keep_existing"`
	ReleaseKeys  types.Set    `tfsdk:"release_keys"`
	Owner        types.String `tfsdk:"owner"`
	Revision     types.String `tfsdk:"revision"`
}

type (
	memoryInstance = sink.Instance[memoryModel, struct{}]
	memoryPlanning = sink.Planning[memoryModel, struct{}]
)

func (s memoryStore) Kind() sink.Kind { return s.kind }

func (memoryStore) Schema() schema.Schema {
	return schema.Schema{Attributes: map[string]schema.Attribute{
		"name":          schema.StringAttribute{Required: true},
		"label":         schema.StringAttribute{Optional: true},
		"value_wo":      schema.StringAttribute{Optional: true, WriteOnly: true},
		"data_wo":       schema.MapAttribute{Optional: true, WriteOnly: true, ElementType: types.StringType},
		"pin":           sink.PinAttribute("the value"),
		"overwrite":     schema.BoolAttribute{Optional: true},
		"keep_existing": sink.KeepExistingAttribute(""),
		"release_keys":  sink.ReleaseKeysAttribute(),
		"owner":         sink.OwnerAttribute(),
		"revision":      schema.StringAttribute{Computed: true},
	}}
}

func (s memoryStore) Arguments(m *memoryModel) sink.Arguments {
	arguments := sink.Arguments{
		Name: m.Name.ValueString(), Address: m.Name.ValueString(),
		Pins: sink.Pins{m.Pin}, Overwrite: m.Overwrite, KeepExisting: m.KeepExisting, ReleaseKeys: m.ReleaseKeys,
	}
	if s.kind.Scope == sink.WholeObject {
		arguments.Owner = &m.Owner
	}
	return arguments
}

func (memoryStore) Identity(m *memoryModel) []types.String { return []types.String{m.Name} }

func (s memoryStore) Content(config *memoryModel, diags *diag.Diagnostics) sink.Content {
	if !s.kind.Keyed {
		return sink.Single(config.Value)
	}
	return sink.Keyed(func(string) string { return "" }, diags, sink.Map{Name: "data_wo", Entries: config.Data})
}

func (memoryStore) Validate(*memoryModel, sink.Content, *diag.Diagnostics) {}

func (s memoryStore) Plan(_ context.Context, p *memoryPlanning) {
	if s.kind.Scope != sink.WholeObject {
		p.Model.Owner = types.StringNull()
	}
	if p.Prior == nil {
		return
	}
	if p.Model.Revision = p.Prior.Revision; s.kind.Scope == sink.WholeObject {
		p.ReplaceIfChanged(path.Root("name"), p.Model.Name, p.Prior.Name)
	}
}

func (memoryStore) Unsettle(p *memoryPlanning, reach sink.Reach) {
	if reach >= sink.Revision {
		p.Model.Revision = types.StringUnknown()
	}
}

func (s memoryStore) Open(_ context.Context, in *memoryInstance) (sink.Object[memoryModel, struct{}], error) {
	object := &memoryObject{memoryStore: s, name: in.Model.Name.ValueString()}
	if s.kind.Scope == sink.WholeObject {
		return wholeMemoryObject{object}, nil
	}
	return object, nil
}

func (s memoryStore) Import(ctx context.Context, in *memoryInstance, id string) error {
	in.Model = &memoryModel{Name: types.StringValue(id), Data: types.MapNull(types.StringType), ReleaseKeys: types.SetNull(types.StringType)}
	live, err := (&memoryObject{memoryStore: s, name: id}).get(ctx)
	in.Private.Mark = live.mark
	record(in, live)
	return err
}

type memoryObject struct {
	memoryStore
	name string
	read sink.Once[entry]
}

func (*memoryObject) Fail(ctx context.Context, failure *fault.Error) error {
	return call.Fail(ctx, "memory", failure)
}

func (o *memoryObject) get(ctx context.Context) (entry, error) {
	return o.read.Get(func() (entry, error) {
		live, found := o.memory.get(o.name)
		if !found {
			return live, o.Fail(ctx, &fault.Error{Kind: fault.NotFound, Cause: "It does not exist."})
		}
		return live, nil
	})
}

func record(in *memoryInstance, live entry) {
	in.Private.Origin, in.Model.Revision = live.origin, types.StringValue(strconv.Itoa(live.revision))
}

func (o *memoryObject) IsOurs(ctx context.Context, in *memoryInstance) (bool, error) {
	live, err := o.get(ctx)
	if live.mark != "" {
		return live.mark == in.Private.Mark, err
	}
	return err == nil && live.origin == in.Private.Origin, err
}

func (o *memoryObject) Refresh(ctx context.Context, in *memoryInstance) (bool, error) {
	if o.memory.denies() {
		return false, o.Fail(ctx, denied())
	}
	ours, err := o.IsOurs(ctx, in)
	if live, _ := o.get(ctx); ours {
		record(in, live)
	}
	return ours, err
}

func denied() *fault.Error { return &fault.Error{Kind: fault.Denied, Cause: "Access is denied."} }

func (o *memoryObject) Values(ctx context.Context) (sink.Values, error) {
	live, err := o.get(ctx)
	if err == nil && len(live.data) > 0 && o.memory.denies() {
		return nil, o.Fail(ctx, denied())
	}
	values := sink.Values{}
	for key, value := range live.data {
		if !o.kind.Keyed {
			key = sink.OnlyKey
		}
		values[key] = []byte(value)
	}
	return values, err
}

func (o *memoryObject) Write(ctx context.Context, in *memoryInstance, change sink.Change) error {
	live, err := o.get(ctx)
	if err != nil {
		return err
	}
	return o.put(ctx, in, live, change.Values)
}

func (o *memoryObject) put(ctx context.Context, in *memoryInstance, live entry, values sink.Values) error {
	next := live
	if next.data = maps.Clone(live.data); len(values) > 0 {
		next.revision++
	}
	for key, value := range values {
		if !o.kind.Keyed {
			key = Key
		}
		if next.data[key] = string(value); value == nil {
			delete(next.data, key)
		}
	}
	if o.kind.Scope == sink.WholeObject && in != nil {
		next.mark = in.Private.Mark
	}
	if (len(values) > 0 || next.mark != live.mark) && o.memory.put(o.name, next) {
		return o.Fail(ctx, fault.Unconfirmed(&fault.Error{Cause: "The connection broke."}))
	}
	if in != nil {
		record(in, next)
	}
	return nil
}

type wholeMemoryObject struct{ *memoryObject }

func (o wholeMemoryObject) HasMark(ctx context.Context, mark string) (bool, error) {
	live, err := o.get(ctx)
	return live.mark == mark, err
}

func (o wholeMemoryObject) Create(ctx context.Context, in *memoryInstance, values sink.Values) (bool, error) {
	if _, taken := o.memory.get(o.name); taken {
		return false, nil
	}
	return true, o.put(ctx, in, newEntry(Data{}), values)
}

func (wholeMemoryObject) Adoptable(context.Context, *memoryInstance, sink.Values) (bool, error) {
	return true, nil
}

func (o wholeMemoryObject) Delete(context.Context, *memoryInstance, []string) error {
	o.memory.deleteAsProvider(o.name)
	return nil
}

func (wholeMemoryObject) OthersKeys(context.Context, string) ([]string, error) { return nil, nil }

func (o wholeMemoryObject) RemoveKeys(ctx context.Context, origin string, keys []string) error {
	live, err := o.get(ctx)
	if err != nil || live.origin != origin {
		return err
	}
	removals := sink.Values{}
	for _, key := range keys {
		removals[key] = nil
	}
	return o.put(ctx, nil, live, removals)
}
