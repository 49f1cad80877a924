package awsclient

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/homedir"
)

const defaultSessionName = "terraform-provider-mayfly"

// duration defaults to AWS's own default, which is also the most that a chained role may have.
func (s Session) duration() time.Duration {
	parsed, _ := time.ParseDuration(s.Duration) // The provider block has validated it.
	return cmp.Or(parsed, time.Hour)
}

// identity returns the shared credentials of the provider, or of a role
// assumed on top of them. The caller holds f.mu.
func (f *Factory) identity(config aws.Config, roleARN string) *renewing {
	config.Region = cmp.Or(f.settings.STSRegion, config.Region)
	key := Target{Region: config.Region, RoleARN: roleARN}
	if known, ok := f.identities[key]; ok {
		return known
	}
	var source aws.CredentialsProvider
	if roleARN == "" {
		source = f.providerIdentity(config)
	} else {
		source = assume(config, f.identity(config, ""), Role{Session: Session{RoleARN: roleARN}})
	}
	f.identities[key] = f.renew(f.guard(config, source))
	return f.identities[key]
}

func (f *Factory) providerIdentity(config aws.Config) aws.CredentialsProvider {
	source := uncached(config.Credentials)
	for _, web := range f.settings.WebIdentity {
		source = assumeWithWebIdentity(config, web)
	}
	for _, role := range f.settings.Roles {
		source = assume(config, f.renew(source), role)
	}
	return source
}

// uncached bypasses the SDK's cache, which can return expired credentials
// after a failed refresh, and cannot be told to renew early.
func uncached(chain aws.CredentialsProvider) aws.CredentialsProvider {
	return aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		if cache, ok := chain.(*aws.CredentialsCache); ok {
			cache.Invalidate()
		}
		return chain.Retrieve(ctx)
	})
}

func assume(config aws.Config, caller aws.CredentialsProvider, role Role) aws.CredentialsProvider {
	config.Credentials = caller
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), role.RoleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(role.Name, defaultSessionName)
		o.Duration = role.duration()
		o.Policy = Optional(role.Policy)
		o.PolicyARNs = policies(role.PolicyARNs)
		o.ExternalID = Optional(role.ExternalID)
		o.SourceIdentity = Optional(role.SourceIdentity)
		o.Tags = STSTags(role.Tags)
		o.TransitiveTagKeys = slices.Concat(role.TransitiveTagKeys) // An empty list becomes nil, which is not sent.
	})
}

func assumeWithWebIdentity(config aws.Config, web WebIdentity) aws.CredentialsProvider {
	var token stscreds.IdentityTokenRetriever = stscreds.IdentityTokenFile(homedir.Expand(web.TokenFile))
	if web.Token != "" {
		token = givenToken(web.Token)
	}
	config.Credentials = nil
	return stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(config), web.RoleARN, token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName = cmp.Or(web.Name, defaultSessionName)
		o.Duration = web.duration()
		o.Policy = Optional(web.Policy)
		o.PolicyARNs = policies(web.PolicyARNs)
	})
}

type givenToken string

func (t givenToken) GetIdentityToken() ([]byte, error) {
	return []byte(t), nil
}

// guard withholds credentials of an account that the settings rule out.
func (f *Factory) guard(config aws.Config, source aws.CredentialsProvider) aws.CredentialsProvider {
	allowed, forbidden := f.settings.AllowedAccountIDs, f.settings.ForbiddenAccountIDs
	if len(allowed) == 0 && len(forbidden) == 0 {
		return source
	}
	return aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		credentials, err := source.Retrieve(ctx)
		if err != nil {
			return aws.Credentials{}, err
		}
		caller, err := sts.NewFromConfig(config, func(o *sts.Options) { o.Credentials = Fixed(credentials) }).
			GetCallerIdentity(call.For(ctx, "check the account", ""), nil)
		if err != nil {
			return aws.Credentials{}, err
		}
		switch account := aws.ToString(caller.Account); {
		case account == "":
			return aws.Credentials{}, fault.Malformed()
		case slices.Contains(forbidden, account):
			return aws.Credentials{}, wrongAccount(account, "`forbidden_account_ids` lists")
		case len(allowed) > 0 && !slices.Contains(allowed, account):
			return aws.Credentials{}, wrongAccount(account, "`allowed_account_ids` does not list")
		}
		return credentials, nil
	})
}

func wrongAccount(account, rule string) error {
	return &fault.Error{
		Cause: fmt.Sprintf("The credentials belong to account %s, which %s.", account, rule),
		Fix:   "Use credentials or a role of the intended account, or change the list.",
	}
}

// Fixed provides exactly these credentials.
func Fixed(credentials aws.Credentials) aws.CredentialsProvider {
	return aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil })
}

// STSTags converts tags to STS's form.
func STSTags(tags map[string]string) []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: new(key), Value: new(tags[key])})
	}
	return list
}

func policies(arns []string) []types.PolicyDescriptorType {
	var list []types.PolicyDescriptorType
	for _, arn := range arns {
		list = append(list, types.PolicyDescriptorType{Arn: new(arn)})
	}
	return list
}

// Optional returns nil for "", which the SDK then leaves out of the request.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
