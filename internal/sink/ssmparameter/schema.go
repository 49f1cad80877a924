package ssmparameter

import (
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

type model struct {
	sink.Common
	ID             types.String `tfsdk:"id"`
	ARN            types.String `tfsdk:"arn"`
	Version        types.Int64  `tfsdk:"version"`
	Owner          types.String `tfsdk:"owner"`
	Region         types.String `tfsdk:"region"`
	Name           types.String `tfsdk:"name"`
	Type           types.String `tfsdk:"type"`
	DataType       types.String `tfsdk:"data_type"`
	Description    types.String `tfsdk:"description"`
	AllowedPattern types.String `tfsdk:"allowed_pattern"`
	KeyID          types.String `tfsdk:"key_id"`
	Tier           types.String `tfsdk:"tier"`
	Tags           types.Map    `tfsdk:"tags"`
	TagsAll        types.Map    `tfsdk:"tags_all"`
	Overwrite      types.Bool   `tfsdk:"overwrite"`
	KeepExisting   types.Bool   `tfsdk:"keep_existing"`
	Value          types.String `tfsdk:"value_wo"`
	Pin            types.String `tfsdk:"value_wo_version"`
}

// private is the store's own private state.
type private struct {
	// ChoseKey says that key_id was configured, so that dropping it means "back to the default key".
	ChoseKey bool `json:"chose_key,omitempty"`
	// Undescribed says that the settings in state may be behind the live ones, though the version is not.
	Undescribed bool `json:"undescribed,omitempty"`
}

func (store) Schema() schema.Schema {
	notOurs := check.That("must not be "+ownerTag+" or "+guestTag+", which the provider uses", func(key string) bool {
		return key != ownerTag && key != guestTag
	})
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Writes an SSM parameter whose value never reaches state or a plan. Unless it is pinned, each plan compares the value with the live one. " +
			"The parameter gets the tag `" + ownerTag + "`, a random mark that keeps destroy from deleting a parameter that is not this resource's.",
		Attributes: map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true,
				Validators: check.That("must be a parameter's name, not an ARN: letters, digits and _.-/, in at most 15 levels, "+
					`with a leading slash if it has any, and not starting with "aws" or "ssm"`, validName),
				MarkdownDescription: "Name of the parameter, such as `/prod/shop/db-password`. A change replaces the parameter.",
			},
			// It is not Required, so that a null gets our explanation and not the framework's.
			"value_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Sensitive: true,
				MarkdownDescription: "The value. This must be set. SSM takes no empty value, and none with double curly braces around anything.",
			},
			"value_wo_version": sink.PinAttribute("the value"),
			"type": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(secureString),
				Validators:          []validator.String{check.OneOf("String", "StringList", secureString)},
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
				Validators:          []validator.String{check.OneOf(standardTier, advancedTier, intelligentTier)},
				MarkdownDescription: "`Standard` (4,096 characters), `Advanced` (8,192, and charged for) or `Intelligent-Tiering`. Defaults to the account's setting. Going from `Advanced` to `Standard` replaces the parameter.",
			},
			// SSM adds data types from time to time, so only the form is checked here.
			"data_type": schema.StringAttribute{
				Optional: true, Computed: true, Validators: check.That("must be a data type, such as text, json or aws:ec2:image", dataType.MatchString),
				MarkdownDescription: "The type that SSM checks the value against, such as `text`, `json`, `url`, `integer` or `aws:ec2:image`. " +
					"If it is not set, a new parameter gets `text` and an existing one keeps its own. `url`, `json` and `jsonc` need the advanced tier. " +
					"A change to or from `aws:ec2:image` or `aws:ssm:integration` replaces the parameter.",
			},
			"allowed_pattern": schema.StringAttribute{
				Optional: true, MarkdownDescription: "Regular expression that SSM checks each value against.",
			},
			"tags": schema.MapAttribute{
				Optional: true, ElementType: types.StringType,
				Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(notOurs...)},
				MarkdownDescription: "Tags to set, on top of the provider's `default_tags`. Others on the live parameter are kept and cause no diff.",
			},
			"tags_all": schema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The tags that this resource manages: `tags` and the provider's `default_tags`, less its `ignore_tags`.",
			},
			"overwrite": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Take over a parameter of this name that has another value, instead of refusing.",
			},
			"keep_existing": sink.KeepExistingAttribute(sink.AsGuest),
			"region":        awsstore.RegionAttribute("the provider's. A change replaces the parameter"),
			"id":            schema.StringAttribute{Computed: true, MarkdownDescription: "The name, which is also the import ID."},
			"arn":           schema.StringAttribute{Computed: true, MarkdownDescription: "ARN of the parameter."},
			"owner":         sink.OwnerAttribute(),
			"version": schema.Int64Attribute{
				Computed: true, MarkdownDescription: "Number of the latest version. Give it to a source's `wait_for` to read the parameter back in the same apply.",
			},
		},
	}
}

var (
	wellFormedName = regexp.MustCompile(`^(?:[\w.-]+|(?:/[\w.-]+){1,15})$`)
	reservedName   = regexp.MustCompile(`(?i)^/?(?:aws|ssm)`)
	dataType       = regexp.MustCompile(`^[a-z][a-z0-9:-]*$`)
)

func validName(name string) bool {
	return wellFormedName.MatchString(name) && !reservedName.MatchString(name) && len(name) <= 1011
}
