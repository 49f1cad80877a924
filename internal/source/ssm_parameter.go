package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
)

// SSMParameter is mayfly_ssm_parameter.
func SSMParameter() ephemeral.EphemeralResource {
	return &source[parameterModel]{name: "ssm_parameter", schema: parameterSchema, open: openParameter}
}

type parameterModel struct {
	onAWS
	missable
	Name           types.String `tfsdk:"name"`
	ARN            types.String `tfsdk:"arn"`
	WithDecryption types.Bool   `tfsdk:"with_decryption"`
	Type           types.String `tfsdk:"type"`
	Version        types.Int64  `tfsdk:"version"`
	Value          types.String `tfsdk:"value"`
	ValueBase64    types.String `tfsdk:"value_base64"`
	Values         types.Map    `tfsdk:"values"`
}

func parameterSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads one SSM parameter.",
		Attributes: withAWS(withMissable(attributes{
			"name": schema.StringAttribute{
				Optional: true, Computed: true,
				Validators:          append([]validator.String{stringvalidator.ExactlyOneOf(path.MatchRoot("arn"))}, check.NotEmpty...),
				MarkdownDescription: "Name of the parameter, optionally followed by `:version` or `:label`. Set this or `arn`. To read what a sink writes in the same apply, set `wait_for` to the sink's `number` or `version`.",
			},
			"arn": filled("ARN of the parameter, optionally followed by `:version` or `:label`. "+
				"A parameter shared from another account needs it.", check.NotEmpty...),
			"with_decryption": schema.BoolAttribute{
				Optional: true, Computed: true,
				MarkdownDescription: "Decrypt a `SecureString`. Defaults to true; if false, `value` is the ciphertext.",
			},
			"type":         output("`String`, `StringList` or `SecureString`."),
			"version":      schema.Int64Attribute{Computed: true, MarkdownDescription: "Number of the version that was read."},
			"value":        secret("The value. A `StringList` is one string, with commas."),
			"value_base64": secret("The exact bytes of `value`, in base64."),
			"values":       membersAttribute(),
		})),
	}
}

func openParameter(ctx context.Context, o *opening, m *parameterModel) error {
	argument, id := "name", m.Name.ValueString()
	if m.Name.IsNull() {
		argument, id = "arn", m.ARN.ValueString()
	}
	if failure := parameters.CheckName(argument, id); failure != nil {
		return call.Fail(call.For(ctx, "read parameter", ""), "", failure)
	}
	ctx = call.For(ctx, "read parameter", id)
	client, err := m.connect(ctx, o, awsclient.RegionOf(id))
	if err != nil {
		return err
	}
	if m.WithDecryption.IsNull() {
		m.WithDecryption = types.BoolValue(true)
	}
	parameter, err := call.Until(ctx, lag(ctx, parameters.HasSelector(id)), func() (parameters.Parameter, error) {
		return parameters.New(client).GetParameter(ctx, id, m.WithDecryption.ValueBool())
	}, call.Found)
	if found, err := m.found(err); !found {
		return err
	}
	fill(&m.Name, parameter.Name)
	fill(&m.ARN, parameter.ARN)
	m.Type = types.StringValue(parameter.Type)
	m.Version = types.Int64Value(parameter.Version)
	m.Value = o.text(ctx, "value", []byte(parameter.Value))
	m.ValueBase64 = exact([]byte(parameter.Value))
	m.Values = o.members(ctx, []byte(parameter.Value))
	return nil
}
