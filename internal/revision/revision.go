// Package revision is the data source mayfly_revision, which makes other
// providers' write-only arguments follow a rotation.
package revision

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/parameters"
	"terraform-provider-mayfly/internal/awsclient/secrets"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// New returns the data source.
func New() datasource.DataSource {
	return &dataSource{}
}

type dataSource struct {
	clients *clients.Clients
}

type model struct {
	SecretID      types.String  `tfsdk:"secret_id"`
	ParameterName types.String  `tfsdk:"parameter_name"`
	Region        types.String  `tfsdk:"region"`
	RoleARN       types.String  `tfsdk:"role_arn"`
	WaitFor       types.Dynamic `tfsdk:"wait_for"`
	Version       types.String  `tfsdk:"version"`
	Number        types.Int64   `tfsdk:"number"`
}

func (*dataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_revision"
}

func (*dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Tells which version of a secret or parameter is current, and gives a number that changes with it. " +
			"Pass the number to another provider's `*_wo_version` or `*_wo_revision`, and that provider writes the value again after each rotation.\n\n" +
			"It never reads the value. It needs only `secretsmanager:ListSecretVersionIds` for a secret, or `ssm:DescribeParameters` for a parameter.\n\n" +
			"The number changes with any key of the secret, so never use it to pin a generated password.",
		Attributes: map[string]schema.Attribute{
			"secret_id": schema.StringAttribute{
				Optional:            true,
				Validators:          append([]validator.String{stringvalidator.ExactlyOneOf(path.MatchRoot("parameter_name"))}, check.NotEmpty...),
				MarkdownDescription: "Name or ARN of a Secrets Manager secret. Set this or `parameter_name`.",
			},
			"parameter_name": schema.StringAttribute{
				Optional: true,
				Validators: check.That("must be a parameter's name: not an ARN, and with no `:version` or `:label`", func(name string) bool {
					return name != "" && !strings.Contains(name, ":")
				}),
				MarkdownDescription: "Name of an SSM parameter.",
			},
			"region": schema.StringAttribute{
				Optional: true, Computed: true, Validators: check.Region,
				MarkdownDescription: "Region to work in. Defaults to that of `secret_id` if it is an ARN, and otherwise to the provider's.",
			},
			"role_arn": schema.StringAttribute{
				Optional: true, Validators: check.RoleARN,
				MarkdownDescription: "Role to assume for this block, on top of the provider's identity.",
			},
			"wait_for": schema.DynamicAttribute{
				Optional: true,
				MarkdownDescription: "Any value, ignored. While it is unknown the block is not read, so name the `version_id` of every resource that writes the secret, or the `version` of the one that writes the parameter. " +
					"Like all of a data source's arguments, it is stored in state: never give it a secret.",
			},
			"version": schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "ID of the current version. Read the value by it, so that the value and the number agree.",
			},
			"number": schema.Int64Attribute{
				Computed: true,
				MarkdownDescription: "When the current version was made, in Unix seconds, which fits 32 bits and is above any counter kept by hand. " +
					"It rises with a version made in a later second, and when the object is deleted and made again. " +
					"After a roll-back that moves `AWSCURRENT` to an older version, it is one above the time of the version that was rolled back, so a first roll-back raises it too. " +
					"Further moves of the label change it but may lower it, and helm writes only when it rises: there, roll back by putting the old value again. " +
					"Tags, and a secret's description, do not change it.",
			},
		},
	}
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.clients, _ = req.ProviderData.(*clients.Clients)
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	switch err := d.read(ctx, &m); {
	case fault.Is(err, fault.Unconfigured) && req.ClientCapabilities.DeferralAllowed:
		resp.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonProviderConfigUnknown}
		resp.State.Raw = tftypes.NewValue(resp.State.Raw.Type(), tftypes.UnknownValue)
	case err != nil:
		report.Error(&resp.Diagnostics, err)
	default:
		resp.Diagnostics.Append(resp.State.Set(ctx, &m)...)
	}
}

func (d *dataSource) read(ctx context.Context, m *model) error {
	task, id := "find the current version of secret", m.SecretID.ValueString()
	malformed := secrets.CheckName("secret_id", id)
	if m.SecretID.IsNull() {
		task, id = "find the current version of parameter", strings.Trim(m.ParameterName.ValueString(), " ")
		malformed = parameters.CheckName("parameter_name", id)
	}
	if malformed != nil {
		return call.Fail(call.For(ctx, task, ""), "", malformed)
	}
	ctx = call.For(ctx, task, id)
	var patience time.Duration
	if !m.WaitFor.IsNull() {
		ctx, patience = call.AfterWrites(ctx), call.Lag
	}

	client, err := d.clients.AWS(ctx, awsclient.Target{Region: cmp.Or(m.Region.ValueString(), awsclient.RegionOf(id)), RoleARN: m.RoleARN.ValueString()})
	if err != nil {
		return err
	}
	lookUp := secrets.New(client).SecretRevision
	if m.SecretID.IsNull() {
		lookUp = parameters.New(client).ParameterRevision
	}
	revision, err := call.Until(ctx, patience, func() (stored.Revision, error) { return lookUp(ctx, id) }, call.Found)
	if err != nil {
		return err
	}
	m.Region = types.StringValue(client.Region())
	m.Version, m.Number = types.StringValue(revision.Current.ID), types.Int64Value(number(revision))
	return nil
}
