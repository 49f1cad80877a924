package secretsmanager

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

// Data is the resource mayfly_secretsmanager_secret_data.
func Data() resource.Resource {
	return sink.New(dataStore{})
}

type (
	dataStore    struct{}
	dataInstance = sink.Instance[dataModel, private]
	dataPlanning = sink.Planning[dataModel, private]
)

type dataModel struct {
	target
	sink.Carry
	Data        types.Map    `tfsdk:"data_wo"`
	Pin         types.String `tfsdk:"data_wo_revision"`
	ReleaseKeys types.Set    `tfsdk:"release_keys"`
	PlainKeys   types.Set    `tfsdk:"plain_keys"`
	Plain       types.Map    `tfsdk:"plain"`
}

func dataTarget(m *dataModel) *target { return &m.target }

func (dataStore) Kind() sink.Kind {
	return sink.Kind{
		Name: "secretsmanager_secret_data", Noun: "secret", Value: "data_wo", Pin: "data_wo_revision",
		Scope: sink.SomeKeys, Keyed: true, ShowsIdentity: true, SharesWrites: true,
		MovedFrom: []string{"random_password", "random_string", "random_bytes", "random_id", "tls_private_key"},
		Identity:  identityAttributes(), ImportID: awsstore.ImportID,
	}
}

func (dataStore) Schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Owns some keys of a Secrets Manager secret that is a JSON object, or has no value yet. Any number of these can share a secret, " +
			"from one configuration or several, and none loses another's key. " +
			"The values never reach state or a plan. Destroy leaves the keys in place.\n\n" +
			"A `moved` block can lead here from `random_password`, `random_string`, `random_bytes`, `random_id` or `tls_private_key`. " +
			"The apply then stores the old resource's value, not the configured one, and the resource needs a pin.",
		Attributes: withTarget(map[string]schema.Attribute{
			"data_wo": schema.MapAttribute{
				Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "The values, by key. This must be set. They are written as JSON strings, so `5432` becomes `\"5432\"`, and the secret's other members keep their type and digits. " +
					"A key that is dropped from here is removed, unless `release_keys` names it.",
			},
			"data_wo_revision": sink.PinAttribute("the content of `data_wo`"),
			"overwrite": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Replace a key that is already there with another value, instead of refusing.",
			},
			"keep_existing": sink.KeepExistingAttribute(sink.AllOrNone),
			"release_keys":  sink.ReleaseKeysAttribute(),
			"moved_values": schema.MapAttribute{
				Optional: true, ElementType: types.StringType, Validators: check.FullMap,
				MarkdownDescription: "For a move from a generator: which of the old resource's attributes each key takes, such as " +
					"`{ hash = \"bcrypt_hash\" }`. A key that is not listed takes the attribute of its own name, and the only key takes `result`. " +
					"It can be dropped after the move, with no write.",
			},
			"carrying": schema.BoolAttribute{
				Computed: true,
				MarkdownDescription: "True from a move until an apply has stored the moved value. Meanwhile that value is still in state, " +
					"and nothing destroys or replaces this resource.",
			},
			"plain_keys": schema.SetAttribute{
				Optional: true, ElementType: types.StringType, Validators: check.FullSet,
				MarkdownDescription: "Keys of `data_wo` that are no secret, such as a public key. " +
					"A key whose name or value the audit would report is refused.",
			},
			"plain": schema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The stored values of `plain_keys`, for ordinary arguments. " +
					"They are kept in state, and are known in the plan of a move.",
			},
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The same as `secret_id`, which is also the import ID."},
			"version_id": schema.StringAttribute{
				Computed: true,
				MarkdownDescription: "ID of the version that this resource last wrote, or found its keys in. Other writers may have made later ones. " +
					"Give it to a source's `wait_for` to read the secret back in the same apply.",
			},
		}),
	}
}

func (dataStore) Arguments(m *dataModel) sink.Arguments {
	arguments := m.arguments(m.Pin)
	arguments.ReleaseKeys, arguments.Carry = m.ReleaseKeys, &m.Carry
	return arguments
}

func (dataStore) Identity(m *dataModel) []types.String { return m.identity() }

func (dataStore) Content(config *dataModel, diags *diag.Diagnostics) sink.Content {
	return sink.Keyed(keyProblem, diags, sink.Map{Name: "data_wo", Entries: config.Data})
}

// keyProblem is stricter than JSON, because key names reach state and messages.
func keyProblem(key string) string {
	switch {
	case key == "":
		return "is empty"
	case len(key) > 256:
		return "is longer than 256 bytes"
	case strings.ContainsFunc(key, unicode.IsControl):
		return "has a line break or another control character"
	}
	return ""
}

func (dataStore) Validate(config *dataModel, content sink.Content, diags *diag.Diagnostics) {
	plainKeys, _ := sink.Elements(config.PlainKeys)
	validatePlain(plainKeys, content, diags)
	size := 0
	for key, value := range content.Values {
		size += len(key) + len(value)
	}
	if size > secrets.MaxSize {
		diags.AddError(invalidValue, tooLarge)
	}
}

func (dataStore) Plan(ctx context.Context, p *dataPlanning) {
	plan(ctx, p, dataTarget)
	p.Model.ID, p.Model.Plain = p.Model.SecretID, plannedPlain(p.Model.PlainKeys, nil)
}

func (dataStore) MarkUnknown(p *dataPlanning, mayChange sink.MayChange) {
	markUnknown(p, &p.Model.target, mayChange)
	if keys, _ := sink.Elements(p.Model.PlainKeys); mayChange < sink.Value {
		p.Model.Plain = plannedPlain(p.Model.PlainKeys, sink.Entries(p.Prior.Plain))
	} else {
		p.Model.Plain = plannedPlain(p.Model.PlainKeys, textOf(p.Carried, keys))
	}
}

func (dataStore) Open(ctx context.Context, in *dataInstance) (sink.Object[dataModel, private], error) {
	live, err := open(ctx, in, dataTarget, !in.Model.Pin.IsNull())
	if err != nil {
		return nil, err
	}
	return &members{secret: live}, nil
}

func (dataStore) Import(ctx context.Context, in *dataInstance, id string) error {
	found, err := lookUp(ctx, in, id)
	found.ID = found.SecretID
	in.Model = adoptedData(found)
	return err
}

func adoptedData(at target) *dataModel {
	noMap, noSet := types.MapNull(types.StringType), types.SetNull(types.StringType)
	carry := sink.Carry{Carrying: types.BoolValue(false), MovedValues: noMap}
	return &dataModel{target: at, Carry: carry, Data: noMap, Plain: noMap, ReleaseKeys: noSet, PlainKeys: noSet}
}

// Move keeps every attribute of the generator that is text, since it is not told which of them the configuration wants.
func (dataStore) Move(generatorState []byte) (*dataModel, sink.Private, bool) {
	var attributes map[string]json.RawMessage
	err := json.Unmarshal(generatorState, &attributes)
	carried := map[string]string{}
	for name, encoded := range attributes {
		var text string
		// hashicorp/random gives a password the ID "none".
		if json.Unmarshal(encoded, &text) == nil && text != "" && (name != "id" || text != "none") {
			carried[name] = text
		}
	}
	state := adoptedData(target{})
	state.Carrying, state.Exposed = types.BoolValue(true), types.BoolValue(true)
	return state, sink.Private{Carried: carried}, err == nil && len(carried) > 0
}

// members is the top level of a live secret's JSON.
type members struct {
	secret
	read sink.Once[secrets.Members]
}

var _ interface {
	sink.Guarded
	sink.Receipted
	sink.Versioned
} = &members{}

func (m *members) IsSame(ctx context.Context, _ *dataInstance) (bool, error) { return m.isSame(ctx) }

func (m *members) Refresh(ctx context.Context, in *dataInstance) (bool, error) {
	same, err := m.isSame(ctx)
	if current, _ := m.current(ctx); same && !in.Model.PlainKeys.IsNull() && (current != in.Private.Seen || in.Private.Unchecked) {
		m.refreshPlain(ctx, in.Model)
	}
	return same, err
}

func (m *members) get(ctx context.Context) (secrets.Members, error) {
	return m.read.Get(func() (secrets.Members, error) {
		live, err := m.describe(ctx)
		if err != nil {
			return secrets.Members{}, err
		}
		return m.ReadMembers(ctx, live)
	})
}

func (m *members) Values(ctx context.Context) (sink.Values, error) {
	live, err := m.get(ctx)
	return sink.ValuesOf(live.Values), err
}

func (m *members) Version(ctx context.Context, _ *dataInstance) (string, error) {
	return m.current(ctx)
}

func (m *members) ValuesAt(ctx context.Context, id string) (sink.Values, error) {
	version, err := m.versionOf(ctx, id)
	return sink.MembersOf(version.Bytes), err
}

// Permits keeps a tracking sink from undoing a rotation. A key that is as this resource last left it was not rotated.
func (m *members) Permits(ctx context.Context, use sink.Use) error {
	if len(use.Replacing) == 0 {
		return m.secret.Permits(ctx, use)
	}
	if live, _ := m.describe(ctx); live.Rotates {
		// If the earlier version cannot be read, every key counts as changed.
		written, _ := m.ValuesAt(ctx, m.prior.VersionID.ValueString())
		now, _ := m.Values(ctx)
		changed := slices.DeleteFunc(slices.Clone(use.Replacing), func(key string) bool { return bytes.Equal(written[key], now[key]) })
		if len(changed) > 0 {
			return m.Fail(ctx, &fault.Error{
				Code:  sink.CodeRefused,
				Cause: "The secret has automatic rotation on, and another writer has changed " + sink.ListKeys(changed) + ". Tracking would undo that rotation.",
				Fix:   "Pin the value with `data_wo_revision` and `keep_existing = true`. To put the configured value back all the same, set `overwrite = true`.",
			})
		}
	}
	return m.secret.Permits(ctx, use)
}

// Write goes ahead only if the keys that it changes are still as they were
// read. Other keys may change meanwhile, and are kept.
func (m *members) Write(ctx context.Context, in *dataInstance, change sink.Change) error {
	if err := m.fillPlain(ctx, in.Model, change); err != nil {
		return err
	}
	return m.write(ctx, &in.Model.target, &in.Own, change, func(arn string) (string, error) {
		read, err := m.get(ctx)
		if err != nil {
			return "", err
		}
		return m.EditMembers(ctx, arn, func(current secrets.Members) (map[string]*string, error) {
			edits := map[string]*string{}
			for key, value := range change.Values {
				was, had := read.Values[key]
				if now, has := current.Values[key]; has != had || now != was {
					return nil, m.Fail(ctx, &fault.Error{Code: sink.CodeRaced, Cause: "Another writer keeps changing the same keys.", Fix: "Declare each key in one resource only."})
				}
				if edits[key] = nil; value != nil {
					edits[key] = new(string(value))
				}
			}
			return edits, nil
		})
	})
}
