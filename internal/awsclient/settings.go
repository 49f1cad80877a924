// Package awsclient signs in to AWS, bounds and retries each call, and explains failures.
package awsclient

// Settings are the provider block's AWS arguments, which the tags name. A zero
// field leaves the choice to the SDK's chain. They hold secrets: never format them.
type Settings struct {
	Region                 string        `tfsdk:"region"`
	STSRegion              string        `tfsdk:"sts_region"`
	Profile                string        `tfsdk:"profile"`
	AccessKey              string        `tfsdk:"access_key"`
	SecretKey              string        `tfsdk:"secret_key"`
	Token                  string        `tfsdk:"token"`
	SharedConfigFiles      []string      `tfsdk:"shared_config_files"`
	SharedCredentialsFiles []string      `tfsdk:"shared_credentials_files"`
	AllowedAccountIDs      []string      `tfsdk:"allowed_account_ids"`
	ForbiddenAccountIDs    []string      `tfsdk:"forbidden_account_ids"`
	WebIdentity            []WebIdentity `tfsdk:"assume_role_with_web_identity"` // at most one
	Roles                  []Role        `tfsdk:"assume_role"`                   // assumed in order

	Endpoints        map[string]string `tfsdk:"-"`           // by the names in EndpointNames
	HTTPProxy        *string           `tfsdk:"http_proxy"`  // nil for the environment's, and "" for none
	HTTPSProxy       *string           `tfsdk:"https_proxy"` // likewise
	NoProxy          string            `tfsdk:"no_proxy"`
	CustomCABundle   string            `tfsdk:"custom_ca_bundle"`
	Insecure         bool              `tfsdk:"insecure"`
	UseFIPS          *bool             `tfsdk:"use_fips_endpoint"`
	UseDualStack     *bool             `tfsdk:"use_dualstack_endpoint"`
	MaxRetries       *int64            `tfsdk:"max_retries"`
	RetryMode        string            `tfsdk:"retry_mode"`
	SkipMetadata     *bool             `tfsdk:"skip_metadata_api_check"`
	MetadataEndpoint string            `tfsdk:"ec2_metadata_service_endpoint"`
	MetadataMode     string            `tfsdk:"ec2_metadata_service_endpoint_mode"`
}

// Session is what the two ways of assuming a role have in common.
type Session struct {
	RoleARN    string   `tfsdk:"role_arn"`
	Name       string   `tfsdk:"session_name"`
	Duration   string   `tfsdk:"duration"`
	Policy     string   `tfsdk:"policy"`
	PolicyARNs []string `tfsdk:"policy_arns"`
}

// Role is a role to assume with the credentials before it.
type Role struct {
	Session
	ExternalID        string            `tfsdk:"external_id"`
	SourceIdentity    string            `tfsdk:"source_identity"`
	Tags              map[string]string `tfsdk:"tags"`
	TransitiveTagKeys []string          `tfsdk:"transitive_tag_keys"`
}

// WebIdentity is a role to assume with an OIDC token, given or in a file.
type WebIdentity struct {
	Session
	Token     string `tfsdk:"web_identity_token"`
	TokenFile string `tfsdk:"web_identity_token_file"`
}

// Target is where a block works and as whom. Zero fields mean the provider's
// own region and identity.
type Target struct {
	Region  string `tfsdk:"region"`
	RoleARN string `tfsdk:"role_arn"`
}
