// Package plain holds the data sources. Terraform saves their results in state,
// so they tell only what is no secret about a secret or a parameter.
package plain

import (
	"cmp"
	"context"
	"maps"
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
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// dataSource adapts a schema, a model that embeds target, and one function to the framework.
type dataSource[Model any] struct {
	name   string
	schema func() schema.Schema
	// read fills in the model's outputs.
	read func(context.Context, *clients.Clients, *Model) error

	clients *clients.Clients
}

func (d *dataSource[Model]) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + d.name
}

func (d *dataSource[Model]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema()
	maps.Copy(resp.Schema.Attributes, map[string]schema.Attribute{
		"secret_id": schema.StringAttribute{
			Optional:            true,
			Validators:          append([]validator.String{stringvalidator.ExactlyOneOf(path.MatchRoot("parameter_name"))}, check.NotEmpty...),
			MarkdownDescription: "Name or ARN of a Secrets Manager secret. Set this or `parameter_name`.",
		},
		"region": schema.StringAttribute{
			Optional: true, Computed: true, Validators: check.Region,
			MarkdownDescription: "Region to work in. Defaults to the one in the object's ARN, if it is given by one, " +
				"and otherwise to the provider's.",
		},
		"role_arn": schema.StringAttribute{
			Optional: true, Validators: check.RoleARN,
			MarkdownDescription: "Role to assume for this block, on top of the provider's identity.",
		},
		"wait_for": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "Any value, ignored. While it is unknown the block is not read, so name the `version_id` of every " +
				"resource that writes the secret, or the `version` of the one that writes the parameter. " +
				"Like all of a data source's arguments, it is stored in state: never give it a secret.",
		},
	})
}

func (d *dataSource[Model]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.clients, _ = req.ProviderData.(*clients.Clients)
}

func (d *dataSource[Model]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m Model
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	switch err := d.read(ctx, d.clients, &m); {
	case fault.Is(err, fault.Unconfigured) && req.ClientCapabilities.DeferralAllowed:
		resp.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonProviderConfigUnknown}
		resp.State.Raw = tftypes.NewValue(resp.State.Raw.Type(), tftypes.UnknownValue)
	case err != nil:
		report.Error(&resp.Diagnostics, err)
	default:
		resp.Diagnostics.Append(resp.State.Set(ctx, &m)...)
	}
}

// target is the arguments that name a secret or a parameter.
type target struct {
	SecretID      types.String  `tfsdk:"secret_id"`
	ParameterName types.String  `tfsdk:"parameter_name"`
	Region        types.String  `tfsdk:"region"`
	RoleARN       types.String  `tfsdk:"role_arn"`
	WaitFor       types.Dynamic `tfsdk:"wait_for"`
}

func (t *target) id() string {
	return cmp.Or(t.SecretID.ValueString(), strings.Trim(t.ParameterName.ValueString(), " "))
}

// connect checks the name and fills in the region. The context that it returns names the action and the object in errors.
func (t *target) connect(ctx context.Context, all *clients.Clients, action string) (context.Context, *awsclient.Client, error) {
	noun, malformed := " secret", secrets.CheckName("secret_id", t.id())
	if t.SecretID.IsNull() {
		noun, malformed = " parameter", parameters.CheckName("parameter_name", t.id())
	}
	if malformed != nil {
		return ctx, nil, call.Fail(call.For(ctx, action+noun, ""), "", malformed)
	}
	if ctx = call.For(ctx, action+noun, t.id()); !t.WaitFor.IsNull() {
		ctx = call.AfterWrites(ctx)
	}
	region := cmp.Or(t.Region.ValueString(), awsclient.RegionOf(t.id()))
	client, err := all.AWS(ctx, awsclient.Target{Region: region, RoleARN: t.RoleARN.ValueString()})
	if err == nil {
		t.Region = types.StringValue(client.Region())
	}
	return ctx, client, err
}

// patience is how long to retry "not found". Only a block with `wait_for` can be following a write.
func (t *target) patience() time.Duration {
	if t.WaitFor.IsNull() {
		return 0
	}
	return call.Lag
}
