package sink

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
)

// SecretVersion is the resource mayfly_secretsmanager_secret_version.
func SecretVersion() resource.Resource {
	return &secretVersion{}
}

type secretVersion struct{ sink }

const maxSecretValueSize = 65536

type versionModel struct {
	ID        types.String `tfsdk:"id"`
	ARN       types.String `tfsdk:"arn"`
	VersionID types.String `tfsdk:"version_id"`
	Region    types.String `tfsdk:"region"`
	SecretID  types.String `tfsdk:"secret_id"`
	Text      types.String `tfsdk:"secret_string_wo"`
	Binary    types.String `tfsdk:"secret_binary_wo"`
	TextPin   types.String `tfsdk:"secret_string_wo_version"`
	BinaryPin types.String `tfsdk:"secret_binary_wo_version"`
}

func (m *versionModel) pins() pins { return pins{m.TextPin, m.BinaryPin} }

func (m *versionModel) setVersion(id string) {
	m.VersionID, m.ID = types.StringValue(id), types.StringValue(m.SecretID.ValueString()+"|"+id)
}

func (m *versionModel) valueKnown() bool {
	return !m.Text.IsUnknown() && !m.Binary.IsUnknown()
}

// value takes a configuration that ValidateConfig has passed.
func (m *versionModel) value() awsclient.SecretValue {
	if m.Binary.IsNull() {
		return awsclient.SecretValue{Bytes: []byte(m.Text.ValueString())}
	}
	decoded, _ := decodeBase64(m.Binary.ValueString())
	return awsclient.SecretValue{Bytes: decoded, Binary: true}
}

func (*secretVersion) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_secretsmanager_secret_version"
}

func (*secretVersion) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: schemaVersion,
		MarkdownDescription: "Puts a value into an existing Secrets Manager secret, without it reaching state or a plan. Unless it is pinned, each plan compares the value with `AWSCURRENT`, " +
			"and a secret with automatic rotation is refused. Destroy leaves the current version in place.",
		Attributes: map[string]schema.Attribute{
			"secret_id": schema.StringAttribute{
				Required: true, Validators: check.NotEmpty,
				MarkdownDescription: "Name or ARN of the secret, which must exist. Naming another secret writes the value there, pinned or not.",
			},
			"secret_string_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Sensitive: true,
				MarkdownDescription: "The value as text, of 1 to 65,536 bytes. Set this or `secret_binary_wo`.",
			},
			"secret_binary_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Sensitive: true,
				MarkdownDescription: "The value in base64. It is decoded, and stored as a binary secret.",
			},
			"secret_string_wo_version": pinAttribute("the value"),
			"secret_binary_wo_version": pinAttribute("the value"),
			"region":                   regionAttribute("that of `secret_id` if it is an ARN, and otherwise to the provider's"),
			"id":                       schema.StringAttribute{Computed: true, MarkdownDescription: "`secret_id|version_id`, which is also an import ID."},
			"arn":                      schema.StringAttribute{Computed: true, MarkdownDescription: "ARN of the secret."},
			"version_id": schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "ID of the version that holds the value: the current one when tracking, the one last written when pinned. Read by it to get this very write in the same apply.",
			},
		},
	}
}

func (*secretVersion) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := get[versionModel](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() || !config.valueKnown() {
		return
	}
	refuse := func(problem string) {
		resp.Diagnostics.AddError("Invalid secret value", fmt.Sprintf("The value for secret %s %s", config.SecretID, problem))
	}
	_, isBase64 := decodeBase64(config.Binary.ValueString())
	switch size := len(config.value().Bytes); {
	case config.Text.IsNull() && config.Binary.IsNull():
		refuse("is null.\n\nSet `secret_string_wo` or `secret_binary_wo`. A source gives null for what is missing, and for binary data, which belongs in `secret_binary_wo` as base64.")
	case !config.Text.IsNull() && !config.Binary.IsNull():
		refuse("is in both `secret_string_wo` and `secret_binary_wo`.\n\nKeep one.")
	case !isBase64:
		refuse("in `secret_binary_wo` is not base64.\n\nUse the source's base64 attribute, or put text in `secret_string_wo`.")
	case size == 0:
		refuse("is empty, which Secrets Manager does not allow.\n\nCheck what it is read from.")
	case size > maxSecretValueSize:
		refuse("exceeds Secrets Manager's limit of 65,536 bytes.\n\nSplit it over several secrets.")
	}
}
