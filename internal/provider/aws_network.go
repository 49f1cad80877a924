package provider

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
)

// networkModel holds the arguments that say how AWS is reached.
type networkModel struct {
	HTTPProxy        *string      `tfsdk:"http_proxy"`
	HTTPSProxy       *string      `tfsdk:"https_proxy"`
	NoProxy          types.String `tfsdk:"no_proxy"`
	Insecure         types.Bool   `tfsdk:"insecure"`
	RetryMode        types.String `tfsdk:"retry_mode"`
	UserAgent        stringList   `tfsdk:"user_agent"`
	SkipMetadata     *bool        `tfsdk:"skip_metadata_api_check"`
	MetadataEndpoint types.String `tfsdk:"ec2_metadata_service_endpoint"`
	MetadataMode     types.String `tfsdk:"ec2_metadata_service_endpoint_mode"`

	// These turn off checks that this provider never makes.
	SkipCredentialsValidation types.Bool `tfsdk:"skip_credentials_validation"`
	SkipRegionValidation      types.Bool `tfsdk:"skip_region_validation"`
	SkipRequestingAccountID   types.Bool `tfsdk:"skip_requesting_account_id"`
}

func networkAttributes() map[string]schema.Attribute {
	proxy := check.That(`must be a proxy's URL, such as "http://proxy.example:3128", or "" for none`, awsclient.IsProxy)
	noEffect := func(reason string) schema.BoolAttribute {
		return schema.BoolAttribute{Optional: true, MarkdownDescription: "Has no effect, since " + reason}
	}
	return map[string]schema.Attribute{
		"http_proxy": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: proxy,
			MarkdownDescription: "Proxy for HTTP requests to AWS, or `\"\"` for none. It also serves HTTPS requests, " +
				"unless `https_proxy` or `HTTPS_PROXY` is set. Defaults to `HTTP_PROXY`.",
		},
		"https_proxy": schema.StringAttribute{
			Optional: true, Sensitive: true, Validators: proxy,
			MarkdownDescription: "Proxy for HTTPS requests to AWS, or `\"\"` for none. Defaults to `HTTPS_PROXY`.",
		},
		"no_proxy": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "Hosts, domains and address ranges to reach without a proxy, separated by commas. Defaults to `NO_PROXY`.",
		},
		"insecure": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Accept any certificate from AWS's APIs. Whoever is on the network path can then read every secret, " +
				"so prefer `custom_ca_bundle`. It does not apply to the cluster or to a token endpoint.",
		},
		"retry_mode": schema.StringAttribute{
			Optional: true, Validators: []validator.String{check.OneOf("standard", "adaptive")},
			MarkdownDescription: "`standard`, or `adaptive`, which also slows all calls to a service once it throttles one. " +
				"Defaults to `AWS_RETRY_MODE`, then to the profile's, then to `standard`.",
		},
		"user_agent": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: check.FullList,
			MarkdownDescription: "Products to add to each request's user agent, such as `\"platform/1.2\"`. " +
				"`TF_APPEND_USER_AGENT` follows them.",
		},
		"skip_metadata_api_check": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Never ask the EC2 metadata service for an instance's role. Defaults to `AWS_EC2_METADATA_DISABLED`.",
		},
		"ec2_metadata_service_endpoint": schema.StringAttribute{
			Optional: true, Validators: check.URL,
			MarkdownDescription: "URL of the EC2 metadata service. Defaults to `AWS_EC2_METADATA_SERVICE_ENDPOINT`.",
		},
		"ec2_metadata_service_endpoint_mode": schema.StringAttribute{
			Optional: true,
			Validators: check.That(`must be "IPv4" or "IPv6"`, func(mode string) bool {
				return strings.EqualFold(mode, "IPv4") || strings.EqualFold(mode, "IPv6")
			}),
			MarkdownDescription: "`IPv4` or `IPv6`: which of its own addresses the EC2 metadata service is called on. " +
				"Defaults to `AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE`.",
		},
		"skip_credentials_validation": noEffect("credentials are never tried before a block needs them."),
		"skip_region_validation":      noEffect("a region is never looked up in a list."),
		"skip_requesting_account_id": noEffect("the account is asked for only to enforce `allowed_account_ids` and " +
			"`forbidden_account_ids`, which this does not turn off."),
	}
}

func (m networkModel) network() awsclient.Network {
	return awsclient.Network{
		HTTPProxy: m.HTTPProxy, HTTPSProxy: m.HTTPSProxy, NoProxy: m.NoProxy.ValueString(), Insecure: m.Insecure.ValueBool(),
		RetryMode:    m.RetryMode.ValueString(),
		SkipMetadata: m.SkipMetadata, MetadataEndpoint: m.MetadataEndpoint.ValueString(), MetadataMode: m.MetadataMode.ValueString(),
	}
}

// userAgent must start with the provider's name and a slash, since Kubernetes
// names the manager of a field after that part.
func (m networkModel) userAgent(version string) string {
	products := slices.Concat(
		[]string{"terraform-provider-mayfly/" + cmp.Or(version, "dev")}, m.UserAgent.values(), []string{os.Getenv("TF_APPEND_USER_AGENT")})
	// A header cannot hold a line break.
	return strings.Join(strings.Fields(strings.Join(products, " ")), " ")
}
