package sink

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
)

// SSMParameter is the resource mayfly_ssm_parameter.
func SSMParameter() resource.Resource {
	return &parameter{}
}

type parameter struct{ sink }

const (
	ownerTag = "mayfly:owner"

	secureString = "SecureString"
	defaultKey   = "alias/aws/ssm"

	standardTier    = "Standard"
	advancedTier    = "Advanced"
	intelligentTier = "Intelligent-Tiering"

	// In characters.
	maxStandardLength = 4096
	maxAdvancedLength = 8192
)

type parameterModel struct {
	ID             types.String `tfsdk:"id"`
	ARN            types.String `tfsdk:"arn"`
	Version        types.Int64  `tfsdk:"version"`
	Region         types.String `tfsdk:"region"`
	Name           types.String `tfsdk:"name"`
	Type           types.String `tfsdk:"type"`
	DataType       types.String `tfsdk:"data_type"`
	Description    types.String `tfsdk:"description"`
	AllowedPattern types.String `tfsdk:"allowed_pattern"`
	KeyID          types.String `tfsdk:"key_id"`
	Tier           types.String `tfsdk:"tier"`
	Tags           types.Map    `tfsdk:"tags"`
	Overwrite      types.Bool   `tfsdk:"overwrite"`
	Value          types.String `tfsdk:"value_wo"`
	Pin            types.String `tfsdk:"value_wo_version"`
}

func (m *parameterModel) pins() pins { return pins{m.Pin} }

func (m *parameterModel) settings() awsclient.ParameterSettings {
	return awsclient.ParameterSettings{
		Type: m.Type.ValueString(), DataType: m.DataType.ValueString(), Description: m.Description.ValueString(),
		AllowedPattern: m.AllowedPattern.ValueString(), KeyID: m.KeyID.ValueString(), Tier: m.Tier.ValueString(),
	}
}

// sameSettings reports whether the two need no put to be alike. An unknown setting differs.
func (m *parameterModel) sameSettings(other *parameterModel) bool {
	return m.settings() == other.settings() && !m.Description.IsUnknown() && !m.AllowedPattern.IsUnknown() && !m.KeyID.IsUnknown()
}

func (m *parameterModel) setSettings(live awsclient.ParameterSettings) {
	refresh := func(attribute *types.String, value string) {
		// An empty string and null mean the same, so keep whichever was configured.
		if attribute.ValueString() != value {
			*attribute = stringOrNull(value)
		}
	}
	live = withDefaults(live)
	refresh(&m.Type, live.Type)
	refresh(&m.DataType, live.DataType)
	refresh(&m.Description, live.Description)
	refresh(&m.AllowedPattern, live.AllowedPattern)
	refresh(&m.KeyID, live.KeyID)
	// SSM reads this tier back as the one that it resolved to.
	if m.Tier.ValueString() != intelligentTier {
		refresh(&m.Tier, live.Tier)
	}
}

// satisfies reports whether a parameter with the live settings has the wanted ones.
func satisfies(live, want awsclient.ParameterSettings) bool {
	if want.Tier == intelligentTier {
		live.Tier = want.Tier
	}
	return withDefaults(live) == withDefaults(want)
}

// withDefaults fills in what SSM may leave out of a description.
func withDefaults(s awsclient.ParameterSettings) awsclient.ParameterSettings {
	s.DataType, s.KeyID, s.Tier = cmp.Or(s.DataType, "text"), keyFor(s.Type, s.KeyID), cmp.Or(s.Tier, standardTier)
	return s
}

// keyFor returns the key that a parameter of the type has.
func keyFor(parameterType, keyID string) string {
	if parameterType != secureString {
		return ""
	}
	return cmp.Or(keyID, defaultKey)
}

func (*parameter) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_ssm_parameter"
}

func (*parameter) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	notOurs := check.That("must not be "+ownerTag+", which the provider uses", func(key string) bool { return key != ownerTag })
	resp.Schema = schema.Schema{
		Version: schemaVersion,
		MarkdownDescription: "Writes an SSM parameter whose value never reaches state or a plan. Unless it is pinned, each plan compares the value with the live one. " +
			"The parameter gets the tag `" + ownerTag + "`, a random mark that keeps destroy from deleting a parameter that is not this resource's.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true,
				Validators: check.That("must be a parameter's name, not an ARN: letters, digits and _.-/, in at most 15 levels, "+
					`with a leading slash if it has any, and not starting with "aws" or "ssm"`, validParameterName),
				MarkdownDescription: "Name of the parameter, such as `/prod/shop/db-password`. A change replaces the parameter.",
			},
			"value_wo": schema.StringAttribute{
				Required: true, WriteOnly: true, Sensitive: true,
				MarkdownDescription: "The value. SSM takes no empty value, and none with double curly braces around anything.",
			},
			"value_wo_version": pinAttribute("the value"),
			"type": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(secureString),
				Validators:          []validator.String{stringvalidator.OneOf("String", "StringList", secureString)},
				MarkdownDescription: "`SecureString` (the default), `String` or `StringList`.",
			},
			"description": schema.StringAttribute{
				Optional: true, MarkdownDescription: "What the parameter is for. It is not encrypted.",
			},
			"key_id": schema.StringAttribute{
				Optional: true, Computed: true, Validators: check.NotEmpty,
				MarkdownDescription: "ID, ARN or alias of the KMS key of a `SecureString`. If it was never set, the parameter keeps the key that it has; removing it returns to `alias/aws/ssm`.",
			},
			"tier": schema.StringAttribute{
				Optional: true, Computed: true,
				Validators:          []validator.String{stringvalidator.OneOf(standardTier, advancedTier, intelligentTier)},
				MarkdownDescription: "`Standard` (4,096 characters), `Advanced` (8,192, and charged for) or `Intelligent-Tiering`. Defaults to the account's setting. Going from `Advanced` to `Standard` replaces the parameter.",
			},
			"data_type": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString("text"),
				Validators:          []validator.String{stringvalidator.OneOf("text", "aws:ec2:image", "aws:ssm:integration")},
				MarkdownDescription: "`text` (the default), `aws:ec2:image` or `aws:ssm:integration`. A change replaces the parameter.",
			},
			"allowed_pattern": schema.StringAttribute{
				Optional: true, MarkdownDescription: "Regular expression that SSM checks each value against.",
			},
			"tags": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(notOurs...)},
				MarkdownDescription: "Tags to set. Others on the live parameter are kept and cause no diff.",
			},
			"overwrite": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "On create, take over a parameter of this name that has another value, instead of refusing.",
			},
			"region": regionAttribute("the provider's. A change replaces the parameter"),
			"id":     schema.StringAttribute{Computed: true, MarkdownDescription: "The name, which is also the import ID."},
			"arn":    schema.StringAttribute{Computed: true, MarkdownDescription: "ARN of the parameter."},
			"version": schema.Int64Attribute{
				Computed: true, MarkdownDescription: "Number of the latest version. Read `name:version` to get this very write in the same apply.",
			},
		},
	}
}

var (
	parameterName = regexp.MustCompile(`^(?:[\w.-]+|(?:/[\w.-]+){1,15})$`)
	reservedName  = regexp.MustCompile(`(?i)^/?(?:aws|ssm)`)
	reference     = regexp.MustCompile(`(?s)\{\{.*\}\}`)
)

func validParameterName(name string) bool {
	return parameterName.MatchString(name) && !reservedName.MatchString(name) && len(name) <= 1011
}

// ValidateConfig catches what SSM would refuse with an error that quotes the value.
func (*parameter) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := get[parameterModel](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	if kind := config.Type; !config.KeyID.IsNull() && !config.KeyID.IsUnknown() && cmp.Or(kind.ValueString(), secureString) != secureString {
		resp.Diagnostics.AddAttributeError(path.Root("key_id"), "Invalid argument", "Only a SecureString has a key.\n\nRemove `key_id` or `type`.")
	}
	if config.Value.IsNull() || config.Value.IsUnknown() {
		return
	}
	switch value := config.Value.ValueString(); {
	case value == "":
		refuseValue(config, "is empty, which SSM does not allow.\n\nCheck what it is read from.", &resp.Diagnostics)
	case reference.MatchString(value):
		refuseValue(config, "holds {{...}}, which SSM refuses as a reference to another parameter.\n\n"+
			"Store it as base64, or in Secrets Manager. For a generated password, exclude the braces.", &resp.Diagnostics)
	case utf8.RuneCountInString(value) > maxAdvancedLength:
		refuseValue(config, "exceeds SSM's limit of 8,192 characters.\n\nStore it in Secrets Manager.", &resp.Diagnostics)
	}
}

func refuseValue(config *parameterModel, problem string, diags *diag.Diagnostics) {
	diags.AddError("Invalid parameter value", fmt.Sprintf("The `value_wo` of parameter %s %s", config.Name, problem))
}
