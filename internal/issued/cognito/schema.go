package cognito

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/hashicorp/terraform-plugin-framework-validators/int32validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int32planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/check"
)

type attributes = map[string]schema.Attribute

func (*poolClient) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	name := check.Matches("must consist of letters, digits, spaces and `_+=,.@-`", `^[\w\s+=,.@-]+$`)
	url := stringvalidator.UTF8LengthBetween(1, 1024)
	resp.Schema = schema.Schema{
		Version: 1,
		MarkdownDescription: "Manages a Cognito app client, and keeps its secret out of state. " +
			"It takes the arguments of `aws_cognito_user_pool_client`, and can be `moved` from it. " +
			"A setting that is left out keeps its live value, and a block that is left out returns to Cognito's default; to clear a " +
			"set, give `[]`. See the [Cognito guide](../guides/cognito.md).",
		Attributes: attributes{
			"id": output("ID of the app client."),
			"user_pool_id": schema.StringAttribute{
				Required: true, Validators: check.NotEmpty,
				MarkdownDescription: "ID of the user pool, such as `eu-west-1_AbCdEf123`. A change replaces the client.",
			},
			"name": schema.StringAttribute{
				Required: true, Validators: append(name, stringvalidator.LengthAtMost(128)),
				MarkdownDescription: "Name of the app client. Cognito lets several clients share one.",
			},
			"region": text("Region to work in. Defaults to the one that starts `user_pool_id`.", check.Region...),

			"generate_secret": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Have Cognito make the secret, which the ephemeral `mayfly_cognito_user_pool_client` can read. " +
					"A change replaces the client, unless it is a change to `client_secret_wo`.",
			},
			"publish_secret": flag("Have Cognito keep the generated secret in Secrets Manager, and rotate it at once and then weekly. " +
				"Changing it to `false` deletes the Secrets Manager secret for good. `true` is refused while the client has two secrets."),
			"client_secret_arn": output("ARN of the Secrets Manager secret, while Cognito publishes one."),
			"client_secret_wo": schema.StringAttribute{
				Optional: true, Sensitive: true, WriteOnly: true,
				Validators: check.That("must have 24 to 64 characters, each a letter, a digit, '_' or '+'", isSecret),
				MarkdownDescription: "A secret of your own: 24 to 64 letters, digits, `_` and `+`. " +
					"It is sent on create and when `client_secret_wo_version` changes. Cognito may never show it again, so store it first.",
			},
			"client_secret_wo_version": schema.StringAttribute{
				Optional: true, Validators: check.NotEmpty,
				MarkdownDescription: "The pin of `client_secret_wo`, which needs one: any string or number. " +
					"A new pin adds the value as the client's second secret, and the client keeps its ID.",
			},
			"keep_previous": schema.BoolAttribute{
				Optional: true, Computed: true, Default: booldefault.StaticBool(true),
				MarkdownDescription: "Keep the previous secret working until the next rotation. `false` deletes it. Defaults to `true`.",
			},
			"client_secret_id":          output("Cognito's ID for the secret that `client_secret_wo` gave. It says nothing of the value."),
			"previous_client_secret_id": output("Cognito's ID for the previous secret, while that still works."),
			"exposed": schema.BoolAttribute{
				Computed:            true,
				MarkdownDescription: "True while the client still accepts a secret that was in state before a `moved` block.",
			},

			"access_token_validity": number("How long an access token lasts: 5 minutes to 1 day, in hours unless "+
				"`token_validity_units` says otherwise. Cognito's default, or 0, is one hour.", 0, 86400),
			"id_token_validity": number("How long an ID token lasts: 5 minutes to 1 day, in hours unless `token_validity_units` "+
				"says otherwise. Cognito's default, or 0, is one hour.", 0, 86400),
			"refresh_token_validity": number("How long a refresh token lasts: 1 hour to 10 years, in days unless "+
				"`token_validity_units` says otherwise. Cognito's default, or 0, is 30 days.", 0, 315360000),
			"auth_session_validity": number("Minutes that a user has to answer each sign-in challenge: 3 to 15. "+
				"Cognito's default is 3.", 3, 15),

			"allowed_oauth_flows_user_pool_client": flag("Turn on OAuth 2.0, which the flows, scopes and URLs need. " +
				"Cognito's default is `false`."),
			"allowed_oauth_flows": set("OAuth grants to allow: `code`, `implicit`, or `client_credentials` alone.",
				setvalidator.ValueStringsAre(oneOf(idptypes.OAuthFlowType("").Values()))),
			"allowed_oauth_scopes": set("Scopes that the client may ask for, such as `openid` or a resource server's "+
				"`orders/read`.", setvalidator.SizeAtMost(50)),
			"callback_urls": set("URLs that a user may be sent to after signing in.",
				setvalidator.SizeAtMost(100), setvalidator.ValueStringsAre(url)),
			"logout_urls": set("URLs that a user may be sent to after signing out.",
				setvalidator.SizeAtMost(100), setvalidator.ValueStringsAre(url)),
			"default_redirect_uri": text("The one of `callback_urls` to use when a request names none. "+
				"`\"\"` clears it.", stringvalidator.UTF8LengthAtMost(1024)),
			"supported_identity_providers": set("Identity providers that the sign-in page offers, such as `COGNITO` or `Google`."),
			"explicit_auth_flows": set("Sign-in flows to allow, such as `ALLOW_USER_SRP_AUTH`. "+
				"With none, Cognito allows SRP, custom and refresh-token sign-in.",
				setvalidator.ValueStringsAre(oneOf(idptypes.ExplicitAuthFlowsType("").Values()))),
			"read_attributes":  set("User attributes that the client may read. With none, it may read the standard ones."),
			"write_attributes": set("User attributes that the client may write. With none, it may write the standard ones."),
			"prevent_user_existence_errors": text("`ENABLED` hides from a failed sign-in whether the user exists. "+
				"Cognito's default is `LEGACY`, which does not.",
				oneOf(idptypes.PreventUserExistenceErrorTypes("").Values())),
			"enable_token_revocation": flag("Allow refresh tokens to be revoked. Cognito's default is `true`."),
			"enable_propagate_additional_user_context_data": flag("Let the client pass a user's IP address to threat protection. " +
				"It needs a secret. Cognito's default is `false`."),
		},
		Blocks: map[string]schema.Block{
			"analytics_configuration": block("Where to send Amazon Pinpoint analytics.", analyticsAttributes()),
			"refresh_token_rotation":  block("Whether each refresh also gives a new refresh token.", rotationAttributes()),
			"token_validity_units":    block("The units of the three token validities.", unitsAttributes()),
		},
	}
}

func analyticsAttributes() attributes {
	sibling := path.MatchRelative().AtParent().AtName
	isARN := check.That("must be an ARN", arn.IsARN)
	return attributes{
		"application_arn": schema.StringAttribute{
			Optional: true, Validators: append([]validator.String{stringvalidator.AtLeastOneOf(sibling("application_id"))}, isARN...),
			MarkdownDescription: "ARN of the Pinpoint project. Give this or `application_id`.",
		},
		"application_id": schema.StringAttribute{
			Optional: true, Validators: []validator.String{stringvalidator.AlsoRequires(sibling("external_id"), sibling("role_arn"))},
			MarkdownDescription: "ID of the Pinpoint project. It needs `external_id` and `role_arn`.",
		},
		"external_id": schema.StringAttribute{Optional: true, MarkdownDescription: "External ID that Cognito assumes the role with."},
		"role_arn": schema.StringAttribute{
			Optional: true, Computed: true, Validators: isARN,
			MarkdownDescription: "Role that lets Cognito publish events. With `application_arn`, Cognito chooses it.",
		},
		"user_data_shared": schema.BoolAttribute{
			Optional: true, Computed: true, MarkdownDescription: "Include user data in the events. Cognito's default is `false`.",
		},
	}
}

func rotationAttributes() attributes {
	return attributes{
		"feature": schema.StringAttribute{
			Required: true, Validators: []validator.String{oneOf(idptypes.FeatureType("").Values())},
			MarkdownDescription: "`ENABLED` or `DISABLED`.",
		},
		"retry_grace_period_seconds": schema.Int32Attribute{
			Optional: true, Validators: []validator.Int32{int32validator.Between(0, 60)},
			MarkdownDescription: "Seconds that the old refresh token still works, for retries: 0 to 60.",
		},
	}
}

func unitsAttributes() attributes {
	unit := func(token, fallback string) schema.StringAttribute {
		return schema.StringAttribute{
			Optional: true, Computed: true, Default: stringdefault.StaticString(fallback),
			Validators:          []validator.String{oneOf(idptypes.TimeUnitsType("").Values())},
			MarkdownDescription: "Unit of `" + token + "_validity`: `seconds`, `minutes`, `hours` or `days`. Defaults to `" + fallback + "`.",
		}
	}
	return attributes{
		"access_token": unit("access_token", hours), "id_token": unit("id_token", hours), "refresh_token": unit("refresh_token", days),
	}
}

func isSecret(value string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+"
	return len(value) >= 24 && len(value) <= 64 && strings.Trim(value, alphabet) == ""
}

func oneOf[Enum ~string](values []Enum) validator.String {
	return check.OneOf(convert[string](values)...)
}

func block(description string, members attributes) schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: description, Validators: []validator.List{listvalidator.SizeAtMost(1)},
		NestedObject: schema.NestedBlockObject{Attributes: members},
	}
}

// Each of the attributes below keeps its recorded value while it is not configured.

func output(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func text(description string, validators ...validator.String) schema.StringAttribute {
	attribute := output(description)
	attribute.Optional, attribute.Validators = true, validators
	return attribute
}

func flag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.Bool{boolplanmodifier.UseStateForUnknown()},
	}
}

func number(description string, least, most int32) schema.Int32Attribute {
	return schema.Int32Attribute{
		Optional: true, Computed: true, MarkdownDescription: description,
		Validators:    []validator.Int32{int32validator.Between(least, most)},
		PlanModifiers: []planmodifier.Int32{int32planmodifier.UseStateForUnknown()},
	}
}

func set(description string, validators ...validator.Set) schema.SetAttribute {
	return schema.SetAttribute{
		Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators:    append(validators, check.FullSet...),
		PlanModifiers: []planmodifier.Set{setplanmodifier.UseStateForUnknown()},
	}
}
