package sinktest

import (
	"context"
	"maps"
	"strconv"
	"time"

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
	sink.Common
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
		Name: m.Name.ValueString(), Address: m.Name.ValueString(), Version: m.Revision.ValueString(), Common: &m.Common,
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

func (memoryStore) MarkUnknown(p *memoryPlanning, mayChange sink.MayChange) {
	if mayChange >= sink.Version {
		p.Model.Revision = types.StringUnknown()
	}
}

func (s memoryStore) Open(_ context.Context, in *memoryInstance) (sink.Object[memoryModel, struct{}], error) {
	object := &memoryObject{memoryStore: s, name: in.Model.Name.ValueString()}
	switch {
	case s.kind.Scope != sink.WholeObject:
		return versionedMemoryObject{object, history{object}}, nil
	case s.kind.Keyed:
		return wholeMemoryObject{object}, nil
	}
	return versionedWholeMemoryObject{wholeMemoryObject{object}, history{object}}, nil
}

func (s memoryStore) Import(ctx context.Context, in *memoryInstance, id string) error {
	in.Model = &memoryModel{Name: types.StringValue(id), Data: types.MapNull(types.StringType), ReleaseKeys: types.SetNull(types.StringType)}
	live, err := (&memoryObject{memoryStore: s, name: id}).get(ctx)
	in.Private.Mark = live.marks.Holder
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
	in.Private.ObjectID, in.Model.Revision = live.id, types.StringValue(strconv.Itoa(live.revision))
}

func (o *memoryObject) IsSame(ctx context.Context, in *memoryInstance) (bool, error) {
	live, err := o.get(ctx)
	if marked := live.marks.Holder == in.Private.Mark || live.marks.Guest == in.Private.Mark; live.marks.Holder != "" && (marked || !in.Private.Guest) {
		return marked, err
	}
	return err == nil && live.id == in.Private.ObjectID, err
}

func (o *memoryObject) Refresh(ctx context.Context, in *memoryInstance) (bool, error) {
	if o.memory.denies() {
		return false, o.Fail(ctx, denied())
	}
	same, err := o.IsSame(ctx, in)
	if live, _ := o.get(ctx); same {
		record(in, live)
	}
	return same, err
}

func denied() *fault.Error { return &fault.Error{Kind: fault.Denied, Cause: "Access is denied."} }

func (o *memoryObject) Values(ctx context.Context) (sink.Values, error) {
	live, err := o.get(ctx)
	if err != nil {
		return nil, err
	}
	return o.valuesOf(ctx, live.data())
}

func (o *memoryObject) valuesOf(ctx context.Context, content Data) (sink.Values, error) {
	if len(content) > 0 && o.memory.denies() {
		return nil, o.Fail(ctx, denied())
	}
	values := sink.Values{}
	for key, value := range content {
		if !o.kind.Keyed {
			key = sink.OnlyKey
		}
		values[key] = []byte(value)
	}
	return values, nil
}

func (o *memoryObject) Version(ctx context.Context, _ *memoryInstance) (string, error) {
	live, err := o.get(ctx)
	return strconv.Itoa(live.revision), err
}

func (o *memoryObject) Date(ctx context.Context, _ string) (time.Time, error) {
	live, err := o.get(ctx)
	return live.versions[0].made, err
}

func (o *memoryObject) Write(ctx context.Context, in *memoryInstance, change sink.Change) error {
	live, err := o.get(ctx)
	if err != nil {
		return err
	}
	next, err := o.put(ctx, live, change)
	if err == nil {
		record(in, next)
	}
	return err
}

func (o *memoryObject) put(ctx context.Context, live entry, change sink.Change) (entry, error) {
	next, content := live, maps.Clone(live.data())
	for key, value := range change.Values {
		if !o.kind.Keyed {
			key = Key
		}
		if content[key] = string(value); value == nil {
			delete(content, key)
		}
	}
	if len(change.Values) > 0 {
		next = live.with(content)
		next.revision = len(next.versions) - 1
	}
	if o.kind.Scope == sink.WholeObject {
		next.marks = change.Marks
	}
	changes := len(change.Values) > 0 || next.marks.Holder != live.marks.Holder || next.marks.Guest != live.marks.Guest
	if changes && o.memory.put(o.name, next) {
		return next, o.Fail(ctx, fault.Unconfirmed(&fault.Error{Cause: "The connection broke."}))
	}
	return next, nil
}

// history makes a memoryObject sink.Versioned.
type history struct{ object *memoryObject }

func (h history) ValuesAt(ctx context.Context, version string) (sink.Values, error) {
	live, _ := h.object.get(ctx)
	number, _ := strconv.Atoi(version)
	if number >= len(live.versions) {
		return nil, h.object.Fail(ctx, &fault.Error{Kind: fault.NotFound, Cause: "It has no such version."})
	}
	return h.object.valuesOf(ctx, live.versions[number].data)
}

type (
	versionedMemoryObject struct {
		*memoryObject
		history
	}
	versionedWholeMemoryObject struct {
		wholeMemoryObject
		history
	}
	wholeMemoryObject struct{ *memoryObject }
)

func (o wholeMemoryObject) Marks(ctx context.Context) (sink.Marks, error) {
	live, err := o.get(ctx)
	return live.marks, err
}

func (o wholeMemoryObject) Create(ctx context.Context, in *memoryInstance, values sink.Values) (bool, error) {
	if _, taken := o.memory.get(o.name); taken {
		return false, nil
	}
	made, err := o.put(ctx, newEntry(Data{}), sink.Change{Values: values, Marks: sink.Marks{Holder: in.Private.Mark}})
	record(in, made)
	return err == nil, err
}

func (wholeMemoryObject) Adoptable(context.Context, *memoryInstance, sink.Values) (bool, error) {
	return true, nil
}

func (o wholeMemoryObject) Delete(context.Context) error {
	o.memory.deleteAsProvider(o.name)
	return nil
}

func (o wholeMemoryObject) Leave(ctx context.Context, in *memoryInstance, marks sink.Marks, remove []string) error {
	live, err := o.get(ctx)
	change := sink.Change{Values: sink.Values{}, Marks: marks}
	for _, key := range remove {
		if live.id == in.Private.ObjectID {
			change.Values[key] = nil
		}
	}
	if err == nil {
		_, err = o.put(ctx, live, change)
	}
	return err
}
