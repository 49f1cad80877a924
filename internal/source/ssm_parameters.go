package source

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/boolvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
)

// SSMParameters is mayfly_ssm_parameters.
func SSMParameters() ephemeral.EphemeralResource {
	return &source[parametersModel]{name: "ssm_parameters", schema: parametersSchema, open: openParameters}
}

type parametersModel struct {
	bulk
	Names     []string     `tfsdk:"names"`
	Path      types.String `tfsdk:"path"`
	Recursive types.Bool   `tfsdk:"recursive"`
}

func parametersSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads and decrypts up to 10,000 SSM parameters, chosen by name or by path. The result is complete, or it is an error that lists the failures.",
		Attributes: withBulk(attributes{
			"names": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				Validators: []validator.List{
					listvalidator.NoNullValues(), listvalidator.ValueStringsAre(check.NotEmpty...),
					listvalidator.ExactlyOneOf(path.MatchRoot("path")),
				},
				MarkdownDescription: "Names or ARNs of the parameters, each optionally followed by `:version` or `:label`. Set this or `path`.",
			},
			"path": optional("Read the parameters under this path, such as `/prod/shop`. AWS authorises this read on the path alone, so a policy that denies one parameter under it does not keep that parameter out.", check.Matches("must start with a slash", `^/`)...),
			"recursive": schema.BoolAttribute{
				Optional: true, Validators: []validator.Bool{boolvalidator.AlsoRequires(path.MatchRoot("path"))},
				MarkdownDescription: "Also read the levels below `path`. Defaults to false. Whoever may read a path may read every level below it.",
			},
			"values": secretMap("The values, keyed by name as given, or else relative to `path`, with no leading slash."),
		}),
	}
}

func openParameters(ctx context.Context, o *opening, m *parametersModel) error {
	var read func(context.Context, *opening) (stored.Bulk, error)
	if m.Path.IsNull() {
		ctx, read = call.For(ctx, "read the listed parameters", ""), m.readByName
	} else {
		ctx, read = call.For(ctx, "read the parameters under", m.Path.ValueString()), m.readByPath
	}
	result, err := read(ctx, o)
	if err != nil {
		return err
	}
	return m.deliver(ctx, o, result)
}

func (m *parametersModel) readByName(ctx context.Context, o *opening) (stored.Bulk, error) {
	if err := checkNames(ctx, "names", m.Names, parameters.CheckName); err != nil {
		return stored.Bulk{}, err
	}
	patience := lag(ctx, slices.ContainsFunc(m.Names, parameters.HasSelector))
	return m.readNamed(ctx, o, m.Names, patience, getParameters)
}

func (m *parametersModel) readByPath(ctx context.Context, o *opening) (stored.Bulk, error) {
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return stored.Bulk{}, err
	}
	result, err := call.Until(ctx, lag(ctx, false), func() (stored.Bulk, error) {
		return parameters.New(client).GetParametersByPath(ctx, m.Path.ValueString(), m.Recursive.ValueBool())
	}, func(result stored.Bulk, err error) bool { return len(result.Values) > 0 || err != nil })
	if err == nil && len(result.Values) == 0 {
		err = m.noMatch(ctx, "`path` and `recursive`")
	}
	return result, err
}

func getParameters(ctx context.Context, client *awsclient.Client, names []string) (stored.Bulk, error) {
	return parameters.New(client).GetParameters(ctx, names)
}
