package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/homedir"
)

type awsModel struct {
	networkModel

	Region                 types.String       `tfsdk:"region"`
	STSRegion              types.String       `tfsdk:"sts_region"`
	Profile                types.String       `tfsdk:"profile"`
	AccessKey              types.String       `tfsdk:"access_key"`
	SecretKey              types.String       `tfsdk:"secret_key"`
	Token                  types.String       `tfsdk:"token"`
	SharedConfigFiles      stringList         `tfsdk:"shared_config_files"`
	SharedCredentialsFiles stringList         `tfsdk:"shared_credentials_files"`
	CustomCABundle         types.String       `tfsdk:"custom_ca_bundle"`
	UseFIPS                *bool              `tfsdk:"use_fips_endpoint"`
	UseDualStack           *bool              `tfsdk:"use_dualstack_endpoint"`
	MaxRetries             *int64             `tfsdk:"max_retries"`
	AllowedAccountIDs      stringList         `tfsdk:"allowed_account_ids"`
	ForbiddenAccountIDs    stringList         `tfsdk:"forbidden_account_ids"`
	AssumeRole             []roleModel        `tfsdk:"assume_role"`
	WebIdentity            []webIdentityModel `tfsdk:"assume_role_with_web_identity"`
	Endpoints              []types.Object     `tfsdk:"endpoints"`
}

var atMostOne = []validator.List{listvalidator.SizeAtMost(1)}

func sibling(name string) path.Expression {
	return path.MatchRelative().AtParent().AtName(name)
}

func needs(name string) []validator.String {
	return append([]validator.String{stringvalidator.AlsoRequires(sibling(name))}, check.NotEmpty...)
}

func awsAttributes() map[string]schema.Attribute {
	accounts := []validator.Set{
		setvalidator.NoNullValues(),
		setvalidator.ValueStringsAre(check.Matches("must be an account ID of 12 digits", `^\d{12}$`)...),
	}
	return map[string]schema.Attribute{
		"region": schema.StringAttribute{
			Optional: true, Validators: check.Region,
			MarkdownDescription: "Region of every block that names none. Defaults to `AWS_REGION`, then to the profile's.",
		},
		"sts_region": schema.StringAttribute{
			Optional: true, Validators: check.Region,
			MarkdownDescription: "Region in which STS assumes this block's roles and each `role_arn`, and gives web identity tokens. " +
				"Defaults to `region`.",
		},
		"profile": schema.StringAttribute{
			Optional: true, Validators: check.NotEmpty,
			MarkdownDescription: "Profile in the shared config and credentials files. It outranks keys in the environment. " +
				"Defaults to `AWS_PROFILE`.",
		},
		"access_key": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: needs("secret_key"),
			MarkdownDescription: "Access key ID. With `secret_key`, it outranks every other source of credentials but web identity.",
		},
		"secret_key": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: needs("access_key"),
			MarkdownDescription: "Secret access key of `access_key`.",
		},
		"token": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: []validator.String{stringvalidator.AlsoRequires(sibling("access_key"))},
			MarkdownDescription: "Session token, if `access_key` is temporary.",
		},
		"shared_config_files": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: check.FullList,
			MarkdownDescription: "Config files to read instead of `AWS_CONFIG_FILE` or `~/.aws/config`.",
		},
		"shared_credentials_files": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: check.FullList,
			MarkdownDescription: "Credentials files to read instead of `AWS_SHARED_CREDENTIALS_FILE` or `~/.aws/credentials`.",
		},
		"custom_ca_bundle": schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "Path of a PEM file of the certificate authorities to trust for AWS, and for " +
				"`mayfly_cognito_client_token`. Defaults to `AWS_CA_BUNDLE`.",
		},
		"use_fips_endpoint": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Use FIPS endpoints, except where `endpoints` names another. Defaults to `AWS_USE_FIPS_ENDPOINT`.",
		},
		"use_dualstack_endpoint": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Use endpoints that have IPv6 addresses too. Defaults to `AWS_USE_DUALSTACK_ENDPOINT`.",
		},
		"max_retries": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.Between(0, 1000)},
			MarkdownDescription: "How often to retry an AWS call that is throttled or fails in passing, within `timeout`. " +
				"Defaults to what `AWS_MAX_ATTEMPTS` allows, or 25.",
		},
		"allowed_account_ids": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			Validators: append([]validator.Set{setvalidator.ConflictsWith(sibling("forbidden_account_ids"))}, accounts...),
			MarkdownDescription: "The only accounts whose credentials may be used. " +
				"Checked on first use, for the provider's identity and for each block's `role_arn`.",
		},
		"forbidden_account_ids": schema.SetAttribute{
			Optional: true, ElementType: types.StringType, Validators: accounts,
			MarkdownDescription: "Accounts whose credentials must not be used. Checked as `allowed_account_ids` is.",
		},
	}
}

func awsBlocks() map[string]schema.Block {
	endpoints := map[string]schema.Attribute{}
	for _, name := range awsclient.EndpointNames() {
		endpoints[name] = schema.StringAttribute{
			Optional: true, Validators: check.URL,
			MarkdownDescription: "URL to call instead of AWS's own `" + name + "` endpoint.",
		}
	}
	return map[string]schema.Block{
		"endpoints": schema.ListNestedBlock{
			MarkdownDescription: "Endpoint overrides. They outrank `AWS_ENDPOINT_URL` and its per-service forms, which work too.",
			Validators:          atMostOne,
			NestedObject:        schema.NestedBlockObject{Attributes: endpoints},
		},
		"assume_role": schema.ListNestedBlock{
			MarkdownDescription: "A role to assume. Repeat the block to assume each role with the one before.",
			NestedObject: sessionObject(map[string]schema.Attribute{
				"external_id": schema.StringAttribute{
					Optional: true, MarkdownDescription: "External ID that the role's trust policy asks for.",
				},
				"source_identity": schema.StringAttribute{
					Optional: true, MarkdownDescription: "Who is behind the session, as CloudTrail should record it.",
				},
				"tags": schema.MapAttribute{
					Optional: true, ElementType: types.StringType, Validators: check.FullMap,
					MarkdownDescription: "Session tags, which policies see as `aws:PrincipalTag`.",
				},
				"transitive_tag_keys": schema.SetAttribute{
					Optional: true, ElementType: types.StringType, Validators: check.FullSet,
					MarkdownDescription: "Keys in `tags` that pass on to later roles in the chain.",
				},
			}),
		},
		"assume_role_with_web_identity": schema.ListNestedBlock{
			MarkdownDescription: "A role to assume with an OIDC token, such as a CI job's. Any `assume_role` blocks follow it.",
			Validators:          atMostOne,
			NestedObject: sessionObject(map[string]schema.Attribute{
				"web_identity_token": schema.StringAttribute{
					Optional: true, Sensitive: true,
					Validators:          append([]validator.String{stringvalidator.ExactlyOneOf(sibling("web_identity_token_file"))}, check.NotEmpty...),
					MarkdownDescription: "The token itself. Set this or `web_identity_token_file`.",
				},
				"web_identity_token_file": schema.StringAttribute{
					Optional: true, Validators: check.NotEmpty,
					MarkdownDescription: "Path of a file that holds the token. It is read again at each renewal.",
				},
			}),
		},
	}
}

func (m awsModel) settings() awsclient.Settings {
	settings := awsclient.Settings{
		Region:                 m.Region.ValueString(),
		Network:                m.network(),
		STSRegion:              m.STSRegion.ValueString(),
		Profile:                m.Profile.ValueString(),
		AccessKey:              m.AccessKey.ValueString(),
		SecretKey:              m.SecretKey.ValueString(),
		Token:                  m.Token.ValueString(),
		SharedConfigFiles:      m.SharedConfigFiles.paths(),
		SharedCredentialsFiles: m.SharedCredentialsFiles.paths(),
		CustomCABundle:         homedir.Expand(m.CustomCABundle.ValueString()),
		UseFIPS:                m.UseFIPS,
		UseDualStack:           m.UseDualStack,
		MaxRetries:             m.MaxRetries,
		AllowedAccountIDs:      m.AllowedAccountIDs.values(),
		ForbiddenAccountIDs:    m.ForbiddenAccountIDs.values(),
		Endpoints:              map[string]string{},
	}
	for _, role := range m.AssumeRole {
		settings.Roles = append(settings.Roles, awsclient.Role{
			Session:           role.session(),
			ExternalID:        role.ExternalID.ValueString(),
			SourceIdentity:    role.SourceIdentity.ValueString(),
			Tags:              role.Tags.values(),
			TransitiveTagKeys: role.TransitiveTagKeys.values(),
		})
	}
	for _, web := range m.WebIdentity {
		settings.WebIdentity = &awsclient.WebIdentity{
			Session: web.session(), Token: web.Token.ValueString(), TokenFile: homedir.Expand(web.TokenFile.ValueString()),
		}
	}
	for _, endpoints := range m.Endpoints {
		for name, value := range endpoints.Attributes() {
			if url, ok := value.(types.String); ok && !url.IsNull() {
				settings.Endpoints[name] = url.ValueString()
			}
		}
	}
	return settings
}
