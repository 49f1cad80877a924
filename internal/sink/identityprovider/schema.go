package identityprovider

import (
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/sink"
	"terraform-provider-mayfly/internal/sink/awsstore"
)

type model struct {
	sink.Common
	ID           types.String `tfsdk:"id"`
	Owner        types.String `tfsdk:"owner"`
	Region       types.String `tfsdk:"region"`
	PoolID       types.String `tfsdk:"user_pool_id"`
	Name         types.String `tfsdk:"provider_name"`
	Type         types.String `tfsdk:"provider_type"`
	Details      types.Map    `tfsdk:"provider_details"`
	Mapping      types.Map    `tfsdk:"attribute_mapping"`
	Identifiers  types.List   `tfsdk:"idp_identifiers"`
	Secrets      types.Map    `tfsdk:"provider_details_wo"`
	Pin          types.String `tfsdk:"provider_details_wo_version"`
	Overwrite    types.Bool   `tfsdk:"overwrite"`
	KeepExisting types.Bool   `tfsdk:"keep_existing"`
	ReleaseKeys  types.Set    `tfsdk:"release_keys"`
}

func (store) Schema() schema.Schema {
	const replaces = " A change replaces the identity provider, which unlinks its users."
	identifier := check.Matches("must have only letters, digits, spaces and `_+=.@-`", `^[\w\s+=.@-]+$`)
	return schema.Schema{
		Version: 1,
		MarkdownDescription: "Lets a Cognito user pool's users sign in with Google, Facebook, Amazon, Apple, or an OIDC or SAML provider, " +
			"and keeps that provider's secret out of state. It takes the arguments of `aws_cognito_identity_provider`, and can be " +
			"`moved` from it. " +
			"See the [Cognito guide](../guides/cognito.md#social-and-enterprise-sign-in).",
		Attributes: map[string]schema.Attribute{
			"user_pool_id": schema.StringAttribute{
				Required: true, Validators: check.NotEmpty,
				MarkdownDescription: "ID of the user pool, such as `eu-west-1_AbCdEf123`." + replaces,
			},
			"provider_name": schema.StringAttribute{
				Required: true, Validators: upTo(32),
				MarkdownDescription: "Name by which app clients list the provider. Only OIDC and SAML providers can choose one: " +
					"the others are named after their type." + replaces,
			},
			"provider_type": schema.StringAttribute{
				Required: true, Validators: []validator.String{check.OneOf(google, facebook, amazon, apple, oidc, saml)},
				MarkdownDescription: "`Google`, `Facebook`, `LoginWithAmazon`, `SignInWithApple`, `OIDC` or `SAML`." + replaces,
			},
			"provider_details": schema.MapAttribute{
				Optional: true, ElementType: types.StringType, Validators: check.FullMap,
				MarkdownDescription: "The details that are not secret, such as `client_id` and `authorize_scopes`. " +
					"`client_secret` and `private_key` are refused here. Details that Cognito or another writer adds are kept, and cause no diff.",
			},
			"provider_details_wo": schema.MapAttribute{
				Optional: true, WriteOnly: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "The secret details, which are merged into `provider_details`: `client_secret`, or Apple's `private_key`. " +
					"Cognito never shows `private_key`, so that one needs the pin.",
			},
			"provider_details_wo_version": sink.PinAttribute("`provider_details_wo`"),
			"attribute_mapping": schema.MapAttribute{
				Optional: true, Computed: true, ElementType: types.StringType,
				Validators: []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(upTo(32)...)},
				MarkdownDescription: "For each of the pool's attributes, the provider's claim that fills it. " +
					"If it is not set, the live mapping is kept. " +
					"The `username` that Cognito adds causes no diff.",
			},
			"idp_identifiers": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				Validators: []validator.List{
					listvalidator.NoNullValues(), listvalidator.SizeAtMost(50),
					listvalidator.ValueStringsAre(append(identifier, upTo(40)...)...),
				},
				MarkdownDescription: "Other names, such as e-mail domains, by which a sign-in request can choose this provider.",
			},
			"overwrite": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Take over a provider of this name and type that already exists, instead of refusing. " +
					"In a move, write over a secret that differs.",
			},
			"keep_existing": sink.KeepExistingAttribute(sink.AllOrNone +
				" Cognito cannot record whose a provider is, so a create that keeps one is its guest until it writes a value, and its " +
				"destroy leaves it. The destroy of the resource that made the provider deletes it all the same."),
			"release_keys": sink.ReleaseKeysAttribute(),
			"region":       awsstore.RegionAttribute("the one that starts `user_pool_id`"),
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "`user_pool_id:provider_name`, which is also " +
				"the import ID."},
			"owner": sink.OwnerAttribute(),
		},
	}
}

func upTo(characters int) []validator.String {
	return check.That(fmt.Sprintf("must have 1 to %d characters", characters), func(text string) bool {
		return text != "" && utf8.RuneCountInString(text) <= characters
	})
}

// id is unknown while either part is.
func (m *model) id() types.String {
	if m.PoolID.IsUnknown() || m.Name.IsUnknown() {
		return types.StringUnknown()
	}
	return types.StringValue(m.PoolID.ValueString() + ":" + m.Name.ValueString())
}

// identifiers is never nil, since only an empty list clears them in an update.
func (m *model) identifiers() []string {
	all := []string{}
	for _, element := range m.Identifiers.Elements() {
		text, _ := element.(types.String)
		all = append(all, text.ValueString())
	}
	return all
}
