package provider

import (
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
)

type awsModel struct {
	awsclient.Settings
	EndpointBlocks []types.Object `tfsdk:"endpoints"`

	// These turn off checks that this provider never makes.
	SkipCredentialsValidation bool `tfsdk:"skip_credentials_validation"`
	SkipRegionValidation      bool `tfsdk:"skip_region_validation"`
	SkipRequestingAccountID   bool `tfsdk:"skip_requesting_account_id"`
}

func (m awsModel) settings() awsclient.Settings {
	m.Endpoints = map[string]string{}
	for _, block := range m.EndpointBlocks {
		for name, value := range block.Attributes() {
			if url, ok := value.(types.String); ok && !url.IsNull() {
				m.Endpoints[name] = url.ValueString()
			}
		}
	}
	return m.Settings
}

func notEmptyAnd(rule validator.String) []validator.String {
	return append([]validator.String{rule}, check.NotEmpty...)
}

func awsAttributes() attributes {
	accounts := setvalidator.ValueStringsAre(check.Matches("must be an account ID of 12 digits", `^\d{12}$`)...)
	needsAccessKey := stringvalidator.AlsoRequires(sibling("access_key"))
	return attributes{
		"region": text("Region of every block that names none. Defaults to `AWS_REGION`, then to the profile's.", check.Region...),
		"sts_region": text("Region in which STS assumes this block's roles and each `role_arn`, and gives web identity tokens. "+
			"Defaults to `region`.", check.Region...),
		"profile": text("Profile in the shared config and credentials files. It outranks keys in the environment. "+
			"Defaults to `AWS_PROFILE`.", check.NotEmpty...),
		"access_key": secret("Access key ID. With `secret_key`, it outranks every other source of credentials but web identity.",
			notEmptyAnd(stringvalidator.AlsoRequires(sibling("secret_key")))...),
		"secret_key": secret("Secret access key of `access_key`.", notEmptyAnd(needsAccessKey)...),
		"token":      secret("Session token, if `access_key` is temporary.", needsAccessKey),

		"shared_config_files":      list("Config files to read instead of `AWS_CONFIG_FILE` or `~/.aws/config`."),
		"shared_credentials_files": list("Credentials files to read instead of `AWS_SHARED_CREDENTIALS_FILE` or `~/.aws/credentials`."),

		"allowed_account_ids": set("The only accounts whose credentials may be used. "+
			"Checked on first use, for the provider's identity and for each block's `role_arn`.",
			accounts, setvalidator.ConflictsWith(sibling("forbidden_account_ids"))),
		"forbidden_account_ids": set("Accounts whose credentials must not be used. Checked as `allowed_account_ids` is.", accounts),

		"skip_credentials_validation": boolean("Has no effect, since credentials are never tried before a block needs them."),
		"skip_region_validation":      boolean("Has no effect, since a region is never looked up in a list."),
		"skip_requesting_account_id": boolean("Has no effect, since the account is asked for only to enforce `allowed_account_ids` and " +
			"`forbidden_account_ids`, which this does not turn off."),
	}
}

func networkAttributes() attributes {
	proxy := check.That(`must be a proxy's URL, such as "http://proxy.example:3128", or "" for none`, awsclient.IsProxy)
	addressFamily := check.That(`must be "IPv4" or "IPv6"`, func(mode string) bool {
		return strings.EqualFold(mode, "IPv4") || strings.EqualFold(mode, "IPv6")
	})
	return attributes{
		"http_proxy": secret("Proxy for HTTP requests to AWS, or `\"\"` for none. It also serves HTTPS requests, "+
			"unless `https_proxy` or `HTTPS_PROXY` is set. Defaults to `HTTP_PROXY`.", proxy...),
		"https_proxy": secret("Proxy for HTTPS requests to AWS, or `\"\"` for none. Defaults to `HTTPS_PROXY`.", proxy...),
		"no_proxy":    text("Hosts, domains and address ranges to reach without a proxy, separated by commas. Defaults to `NO_PROXY`."),

		"custom_ca_bundle": text("Path of a PEM file of the certificate authorities to trust for AWS, and for " +
			"`mayfly_cognito_client_token`. Defaults to `AWS_CA_BUNDLE`."),
		"insecure": boolean("Accept any certificate from AWS's APIs. Whoever is on the network path can then read every secret, " +
			"so prefer `custom_ca_bundle`. It does not apply to the cluster or to a token endpoint."),
		"use_fips_endpoint":      boolean("Use FIPS endpoints, except where `endpoints` names another. Defaults to `AWS_USE_FIPS_ENDPOINT`."),
		"use_dualstack_endpoint": boolean("Use endpoints that have IPv6 addresses too. Defaults to `AWS_USE_DUALSTACK_ENDPOINT`."),

		"max_retries": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.Between(0, 1000)},
			MarkdownDescription: "How often to retry an AWS call that is throttled or fails in passing, within `timeout`. " +
				"Defaults to what `AWS_MAX_ATTEMPTS` allows, or 25.",
		},
		"retry_mode": text("`standard`, or `adaptive`, which also slows all calls to a service once it throttles one. "+
			"Defaults to `AWS_RETRY_MODE`, then to the profile's, then to `standard`.", check.OneOf("standard", "adaptive")),
		"user_agent": list("Products to add to each request's user agent, such as `\"platform/1.2\"`. `TF_APPEND_USER_AGENT` follows them."),

		"skip_metadata_api_check": boolean("Never ask the EC2 metadata service for an instance's role. " +
			"Defaults to `AWS_EC2_METADATA_DISABLED`."),
		"ec2_metadata_service_endpoint": text("URL of the EC2 metadata service. Defaults to `AWS_EC2_METADATA_SERVICE_ENDPOINT`.", check.URL...),
		"ec2_metadata_service_endpoint_mode": text("`IPv4` or `IPv6`: which of its own addresses the EC2 metadata service is called on. "+
			"Defaults to `AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE`.", addressFamily...),
	}
}

func awsBlocks() map[string]schema.Block {
	endpoints := attributes{}
	for _, name := range awsclient.EndpointNames() {
		endpoints[name] = text("URL to call instead of AWS's own `"+name+"` endpoint.", check.URL...)
	}
	role := withSession(attributes{
		"external_id":     text("External ID that the role's trust policy asks for."),
		"source_identity": text("Who is behind the session, as CloudTrail should record it."),
		"tags": schema.MapAttribute{
			Optional: true, ElementType: types.StringType, Validators: check.FullMap,
			MarkdownDescription: "Session tags, which policies see as `aws:PrincipalTag`.",
		},
		"transitive_tag_keys": set("Keys in `tags` that pass on to later roles in the chain."),
	})
	webIdentity := withSession(attributes{
		"web_identity_token": secret("The token itself. Set this or `web_identity_token_file`.",
			notEmptyAnd(stringvalidator.ExactlyOneOf(sibling("web_identity_token_file")))...),
		"web_identity_token_file": text("Path of a file that holds the token. It is read again at each renewal.", check.NotEmpty...),
	})
	return map[string]schema.Block{
		"endpoints": singleBlock("Endpoint overrides. They outrank `AWS_ENDPOINT_URL` and its per-service forms, which work too.", endpoints),
		"assume_role": schema.ListNestedBlock{
			MarkdownDescription: "A role to assume. Repeat the block to assume each role with the one before.",
			NestedObject:        schema.NestedBlockObject{Attributes: role},
		},
		"assume_role_with_web_identity": singleBlock(
			"A role to assume with an OIDC token, such as a CI job's. Any `assume_role` blocks follow it.", webIdentity),
	}
}

func withSession(arguments attributes) attributes {
	maps.Copy(arguments, attributes{
		"role_arn": schema.StringAttribute{Required: true, Validators: check.RoleARN, MarkdownDescription: "ARN of the role to assume."},
		"session_name": text("Name of the session in CloudTrail. Defaults to `terraform-provider-mayfly`.",
			check.Matches("must be 2 to 64 letters, digits or any of _+=,.@-", `^[\w+=,.@-]{2,64}$`)...),
		"duration": text("Length of each session, from `\"15m\"` to `\"12h\"`. "+
			"Defaults to `\"1h\"`, the most that AWS allows in a chain. Sessions are renewed before they end.",
			check.Duration(`must be a duration from "15m" to "12h"`, 15*time.Minute, 12*time.Hour)...),
		"policy":      text("JSON policy that narrows the session's rights.", check.JSON...),
		"policy_arns": set("Up to ten managed policies that narrow the session's rights."),
	})
	return arguments
}
