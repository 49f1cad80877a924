// Package awsclient signs in to AWS, bounds and retries each call, and explains failures.
package awsclient

import "time"

// Settings are the provider block's AWS arguments. A zero field leaves the
// choice to the SDK's chain. They hold secrets: never format them.
type Settings struct {
	Network

	Region                 string
	STSRegion              string
	Profile                string
	AccessKey              string
	SecretKey              string
	Token                  string
	SharedConfigFiles      []string
	SharedCredentialsFiles []string
	CustomCABundle         string
	UseFIPS                *bool
	UseDualStack           *bool
	MaxRetries             *int64
	AllowedAccountIDs      []string
	ForbiddenAccountIDs    []string
	WebIdentity            *WebIdentity
	Roles                  []Role            // assumed in order
	Endpoints              map[string]string // by the names in EndpointNames
}

// Session is what the two ways of assuming a role have in common.
type Session struct {
	RoleARN    string
	Name       string
	Duration   time.Duration
	Policy     string
	PolicyARNs []string
}

// Role is a role to assume with the credentials before it.
type Role struct {
	Session
	ExternalID        string
	SourceIdentity    string
	Tags              map[string]string
	TransitiveTagKeys []string
}

// WebIdentity is a role to assume with an OIDC token, given or in a file.
type WebIdentity struct {
	Session
	Token     string
	TokenFile string
}

// Target is where a block works and as whom. Zero fields mean the provider's
// own region and identity.
type Target struct {
	Region  string
	RoleARN string
}
