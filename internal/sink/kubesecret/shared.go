package kubesecret

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sink"
)

const defaultNamespace = "default"

// shared is in both stores' models.
type shared struct {
	sink.Common
	ID           types.String `tfsdk:"id"`
	Data         types.Map    `tfsdk:"data_wo"`
	BinaryData   types.Map    `tfsdk:"binary_data_wo"`
	DataPin      types.String `tfsdk:"data_wo_revision"`
	Overwrite    types.Bool   `tfsdk:"overwrite"`
	KeepExisting types.Bool   `tfsdk:"keep_existing"`
	ReleaseKeys  types.Set    `tfsdk:"release_keys"`
	Revision     types.String `tfsdk:"revision"`
	Owner        types.String `tfsdk:"owner"`
}

// adopted is the state of a Secret that was imported or moved.
func adopted(at location) shared {
	none := types.MapNull(types.StringType)
	return shared{ID: at.id(), Data: none, BinaryData: none, ReleaseKeys: types.SetNull(types.StringType)}
}

func (m *shared) arguments(at location, morePins ...types.String) sink.Arguments {
	arguments := sink.Arguments{
		Name: cmp.Or(at.Namespace.ValueString(), defaultNamespace) + "/" + at.Name.ValueString(),
		Pins: append(sink.Pins{m.DataPin}, morePins...), Overwrite: m.Overwrite, KeepExisting: m.KeepExisting, ReleaseKeys: m.ReleaseKeys,
		Version: m.Revision.ValueString(), Common: &m.Common, Owner: &m.Owner,
	}
	if !at.id().IsUnknown() {
		arguments.Address = "kubernetes " + arguments.Name
	}
	return arguments
}

func (m *shared) content(diags *diag.Diagnostics) sink.Content {
	return sink.Keyed(kube.KeyProblem, diags, sink.Map{Name: "data_wo", Entries: m.Data}, sink.Map{Name: "binary_data_wo", Entries: m.BinaryData, Base64: true})
}

func validateData(secretType string, content sink.Content, diags *diag.Diagnostics) {
	if content.KeysUnknown {
		return
	}
	for _, problem := range kube.DataProblems(secretType, content.Values) {
		diags.AddError("Invalid content", problem+"\n\nCorrect `data_wo` or `binary_data_wo`, or what they are read from.")
	}
}

func withShared(own map[string]schema.Attribute) map[string]schema.Attribute {
	own["data_wo"] = schema.MapAttribute{
		Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
		MarkdownDescription: "Text values, by key. A key that is dropped from here is removed from the Secret, unless `release_keys` names it.",
	}
	own["binary_data_wo"] = schema.MapAttribute{
		Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
		MarkdownDescription: "Values in base64, by key, for bytes that must arrive exactly. They are decoded before they are stored.",
	}
	own["data_wo_revision"] = sink.PinAttribute("the content of both maps")
	own["release_keys"] = sink.ReleaseKeysAttribute()
	own["id"] = schema.StringAttribute{Computed: true, MarkdownDescription: "`namespace/name`, which is also the import ID."}
	own["owner"] = sink.OwnerAttribute()
	own["revision"] = schema.StringAttribute{
		Computed:            true,
		MarkdownDescription: "An opaque string that changes each time that this resource writes content. Put it in a pod annotation to roll a Deployment in the same apply.",
	}
	return own
}

// location is in both stores' metadata blocks.
type location struct {
	Name      types.String `tfsdk:"name"`
	Namespace types.String `tfsdk:"namespace"`
}

func (l location) id() types.String {
	if l.Name.IsUnknown() || l.Namespace.IsUnknown() {
		return types.StringUnknown()
	}
	return types.StringValue(l.Namespace.ValueString() + "/" + l.Name.ValueString())
}

func (l location) identity() []types.String {
	return []types.String{l.Namespace, l.Name}
}

func identityAttributes() []sink.IdentityAttribute {
	return []sink.IdentityAttribute{
		{Name: "namespace", Description: "Namespace of the Secret. Defaults to `default`.", Optional: true},
		{Name: "name", Description: "Name of the Secret."},
	}
}

func importID(identity []string) string {
	return cmp.Or(identity[0], defaultNamespace) + "/" + identity[1]
}

// metadataBlock adds `namespace` to the attributes. onChange says what a change of it does.
func metadataBlock(description, onChange string, attributes map[string]schema.Attribute) map[string]schema.Block {
	attributes["namespace"] = schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(defaultNamespace), Validators: check.Namespace,
		MarkdownDescription: "Namespace of the Secret. Defaults to `default`. " + onChange,
	}
	return map[string]schema.Block{"metadata": schema.ListNestedBlock{
		MarkdownDescription: description + " Exactly one is required.",
		Validators:          []validator.List{listvalidator.IsRequired(), listvalidator.SizeBetween(1, 1)},
		NestedObject:        schema.NestedBlockObject{Attributes: attributes},
	}}
}

// only returns the one block of a list. Validation also sees lists that have none.
func only[Block any](blocks []Block) *Block {
	if len(blocks) == 0 {
		return new(Block)
	}
	return &blocks[0]
}

func metadataPath(name string) path.Path {
	return path.Root("metadata").AtListIndex(0).AtName(name)
}
