package secretsmanager

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

// Version is the resource mayfly_secretsmanager_secret_version.
func Version() resource.Resource {
	return sink.New(versionStore{})
}

type (
	versionStore    struct{}
	versionInstance = sink.Instance[versionModel, private]
	versionPlanning = sink.Planning[versionModel, private]
)

var _ sink.Mover[versionModel] = versionStore{}

type versionModel struct {
	target
	Text      types.String `tfsdk:"secret_string_wo"`
	Binary    types.String `tfsdk:"secret_binary_wo"`
	TextPin   types.String `tfsdk:"secret_string_wo_version"`
	BinaryPin types.String `tfsdk:"secret_binary_wo_version"`
}

func versionTarget(m *versionModel) *target { return &m.target }

func (m *versionModel) pinned() bool { return sink.Pins{m.TextPin, m.BinaryPin}.Set() }

func (m *versionModel) setID() {
	if m.ID = types.StringValue(m.SecretID.ValueString() + "|" + m.VersionID.ValueString()); m.VersionID.IsUnknown() {
		m.ID = types.StringUnknown()
	}
}

func (versionStore) Kind() sink.Kind {
	return sink.Kind{
		Name: "secretsmanager_secret_version", Noun: "secret", Value: "secret_string_wo", Pin: "secret_string_wo_version",
		Scope: sink.CurrentValue, ShowsIdentity: true, KeysIn: keysIn,
		MovedFrom: []string{"aws_secretsmanager_secret_version"}, Identity: identityAttributes(), ImportID: awsstore.ImportID,
	}
}

func (versionStore) Schema() schema.Schema {
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Puts a value into an existing Secrets Manager secret, without it reaching state or a plan. Unless it is pinned, each plan compares the value with `AWSCURRENT`, " +
			"and a secret with automatic rotation is refused. Destroy leaves the current version in place.",
		Attributes: withTarget(map[string]schema.Attribute{
			"secret_string_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Sensitive: true,
				MarkdownDescription: "The value as text, of 1 to 65,536 bytes. Set this or `secret_binary_wo`.",
			},
			"secret_binary_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Sensitive: true,
				MarkdownDescription: "The value in base64. It is decoded, and stored as a binary secret.",
			},
			"secret_string_wo_version": sink.PinAttribute("the value"),
			"secret_binary_wo_version": sink.PinAttribute("the value"),
			"overwrite": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "What a create does with a secret that holds another value. Unset, it writes and the plan warns. `true` writes with no warning, and `false` refuses.",
			},
			"keep_existing": sink.KeepExistingAttribute(""),
			"id":            schema.StringAttribute{Computed: true, MarkdownDescription: "`secret_id|version_id`, which is also an import ID."},
			"version_id": schema.StringAttribute{
				Computed: true,
				MarkdownDescription: "ID of the version that holds the value: the current one when tracking, the one last written when pinned. " +
					"Give it to a source's `wait_for` to read the secret back in the same apply.",
			},
		}),
	}
}

func (versionStore) Arguments(m *versionModel) sink.Arguments {
	return m.arguments(m.TextPin, m.BinaryPin)
}

func (versionStore) Identity(m *versionModel) []types.String { return m.identity() }

// A text secret differs from a binary one of the same bytes, so the life cycle
// compares a binary value with this in front of it. No UTF-8 text has that byte.
const binaryTag = "\xff"

func tagged(value stored.Value) sink.Values {
	tag := ""
	if value.Binary {
		tag = binaryTag
	}
	return sink.Values{sink.OnlyKey: append([]byte(tag), value.Bytes...)}
}

func untagged(values sink.Values) stored.Value {
	value, binary := bytes.CutPrefix(values[sink.OnlyKey], []byte(binaryTag))
	return stored.Value{Bytes: value, Binary: binary}
}

func keysIn(taggedValue []byte) []string {
	return slices.Sorted(maps.Keys(sink.MembersOf(taggedValue)))
}

const invalidValue = "Invalid secret value"

func (versionStore) Content(config *versionModel, diags *diag.Diagnostics) sink.Content {
	decoded, isBase64 := sink.DecodeBase64(config.Binary.ValueString())
	switch {
	case config.Text.IsUnknown() || config.Binary.IsUnknown():
		return sink.Single(types.StringUnknown())
	case config.Text.IsNull() && config.Binary.IsNull():
		return sink.Content{Null: true}
	case config.Binary.IsNull():
		return sink.Content{Values: tagged(stored.Value{Bytes: []byte(config.Text.ValueString())})}
	case !config.Text.IsNull():
		diags.AddError(invalidValue, "The value is in both `secret_string_wo` and `secret_binary_wo`.\n\nKeep one.")
	case !isBase64:
		diags.AddError(invalidValue, "The value in `secret_binary_wo` is not base64.\n\nUse the source's base64 attribute, or put text in `secret_string_wo`.")
	}
	return sink.Content{Values: tagged(stored.Value{Bytes: decoded, Binary: true})}
}

func (versionStore) Validate(_ *versionModel, content sink.Content, diags *diag.Diagnostics) {
	if content.Values[sink.OnlyKey] == nil {
		return
	}
	switch size := len(untagged(content.Values).Bytes); {
	case size == 0:
		diags.AddError(invalidValue, "The value is empty, which Secrets Manager does not allow.\n\nCheck what it is read from.")
	case size > secrets.MaxSize:
		diags.AddError(invalidValue, tooLarge)
	}
}

const tooLarge = "The value exceeds Secrets Manager's limit of 65,536 bytes.\n\nSplit it over several secrets."

func (versionStore) Plan(ctx context.Context, p *versionPlanning) { plan(ctx, p, versionTarget) }

func (versionStore) MarkUnknown(p *versionPlanning, mayChange sink.MayChange) {
	markUnknown(p, &p.Model.target, mayChange)
	p.Model.setID()
}

func (versionStore) Open(ctx context.Context, in *versionInstance) (sink.Object[versionModel, private], error) {
	live, err := open(ctx, in, versionTarget, in.Model.pinned())
	if err != nil {
		return nil, err
	}
	return &currentVersion{secret: live}, nil
}

func (versionStore) Import(ctx context.Context, in *versionInstance, id string) error {
	found, err := lookUp(ctx, in, id)
	in.Model = &versionModel{target: found}
	in.Model.setID()
	return err
}

func (versionStore) Move(peerState []byte) (*versionModel, sink.Private, bool) {
	// This is hashicorp/aws' state. It holds secrets: never format it.
	var peer struct {
		SecretID  string `json:"secret_id"`
		ARN       string `json:"arn"`
		SecretARN string `json:"secret_arn"`
		VersionID string `json:"version_id"`
		Text      string `json:"secret_string"`
		Binary    string `json:"secret_binary"`
	}
	err := json.Unmarshal(peerState, &peer)
	arn := cmp.Or(peer.SecretARN, peer.ARN)
	region := awsclient.RegionOf(arn)
	state := &versionModel{target: target{
		SecretID: types.StringValue(peer.SecretID), ARN: types.StringValue(arn), Region: types.StringValue(region), VersionID: types.StringValue(peer.VersionID),
	}}
	state.setID()
	state.Exposed = types.BoolValue(peer.Text != "" || peer.Binary != "")
	return state, sink.Private{Move: awsstore.MoveFrom(arn, peer.VersionID)}, err == nil && region != ""
}

// currentVersion is the version of a live secret that has AWSCURRENT.
type currentVersion struct {
	secret
}

var _ interface {
	sink.Guarded
	sink.Receipted
	sink.Versioned
} = &currentVersion{}

func (v *currentVersion) IsSame(ctx context.Context, _ *versionInstance) (bool, error) {
	return v.isSame(ctx)
}

// Refresh leaves a pinned sink's version alone, even once AWS has pruned it.
func (v *currentVersion) Refresh(ctx context.Context, in *versionInstance) (bool, error) {
	same, err := v.isSame(ctx)
	if live, _ := v.describe(ctx); same && !in.Model.pinned() && live.CurrentID != "" {
		in.Private.Move.Compare(live.CurrentID)
		in.Model.VersionID = types.StringValue(live.CurrentID)
		in.Model.setID()
	}
	return same, err
}

func (v *currentVersion) Version(ctx context.Context, _ *versionInstance) (string, error) {
	return v.current(ctx)
}

func (v *currentVersion) Values(ctx context.Context) (sink.Values, error) {
	id, err := v.current(ctx)
	if err != nil || id == "" {
		return nil, err
	}
	return v.ValuesAt(ctx, id)
}

func (v *currentVersion) ValuesAt(ctx context.Context, id string) (sink.Values, error) {
	version, err := v.versionOf(ctx, id)
	if err != nil {
		return nil, err
	}
	return tagged(version.Value), nil
}

func (v *currentVersion) Permits(ctx context.Context, use sink.Use) error {
	if use.Tracking {
		if live, _ := v.describe(ctx); live.Rotates {
			return v.Fail(ctx, &fault.Error{
				Code:  sink.CodeRefused,
				Cause: "The secret has automatic rotation on, and tracking would undo each rotation.",
				Fix:   "Pin the value with `secret_string_wo_version` or `secret_binary_wo_version`, so that it is written once.",
			})
		}
	}
	return v.secret.Permits(ctx, use)
}

func (v *currentVersion) Write(ctx context.Context, in *versionInstance, change sink.Change) error {
	m := in.Model
	mustBeFirst := (change.TakeOver && m.Overwrite.Equal(types.BoolValue(false))) ||
		(m.KeepExisting.ValueBool() && m.pinned() && (change.TakeOver || !in.Prior.pinned()))
	err := v.write(ctx, &m.target, &in.Own, change, func(arn string) (string, error) {
		if !mustBeFirst {
			return v.PutSecret(ctx, arn, untagged(change.Values))
		}
		// The read that found no value may have lagged behind another write.
		versionID, first, err := v.PutFirstValue(ctx, arn, untagged(change.Values))
		if err == nil && !first {
			err = v.Fail(ctx, &fault.Error{Code: sink.CodeRaced, Cause: "Another writer has just given it a value.", Fix: "Apply again."})
		}
		return versionID, err
	})
	m.setID()
	return err
}
