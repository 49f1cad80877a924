package awsclient

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/smithy-go/middleware"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// Factory makes clients on first use. They share connections and credentials.
type Factory struct {
	settings Settings
	policy   call.Policy
	pacer    pacer
	shared   sync.Map // by type

	mu         sync.Mutex
	configs    map[string]aws.Config // by the region used where none is configured
	identities map[Target]*renewing  // by STS region and role
}

// Client is one identity in one region.
type Client struct {
	// Config makes any service's SDK client, with deadlines, retries and
	// errors already handled.
	Config aws.Config

	// Target is what the client was asked for, with its region filled in.
	Target Target

	policy call.Policy
	shared *sync.Map
}

// Shared returns the one T that all clients of c's factory have in common. It starts as the zero value.
func Shared[T any](c *Client) *T {
	stored, _ := c.shared.LoadOrStore(reflect.TypeFor[T](), new(T))
	shared, _ := stored.(*T)
	return shared
}

// NewFactory reads no file and makes no call.
func NewFactory(settings Settings, policy call.Policy) *Factory {
	return &Factory{
		settings:   settings,
		policy:     policy,
		configs:    map[string]aws.Config{},
		identities: map[Target]*renewing{},
	}
}

// Client returns a client for the target. It makes no network call.
func (f *Factory) Client(ctx context.Context, target Target) (*Client, error) {
	f.mu.Lock()
	defer f.mu.Unlock()

	config, failure := f.config(ctx, "")
	if failure == nil && config.Region == "" && target.Region != "" {
		// Signing in may need STS, and STS needs a region.
		config, failure = f.config(ctx, target.Region)
	}
	if failure != nil {
		return nil, call.Fail(ctx, "AWS", failure)
	}
	if config.Region == "" {
		return nil, call.Fail(ctx, "AWS", &fault.Error{
			Cause: "No region is configured.",
			Fix:   "Set `region` in this block or in the provider block, set AWS_REGION, or give the profile a region.",
		})
	}

	config.Credentials = f.identity(config, target.RoleARN)
	config.Region = cmp.Or(target.Region, config.Region)
	config.APIOptions = []func(*middleware.Stack) error{supervisor{f, f.accountOf(target)}.addTo}
	return &Client{Config: config, Target: Target{config.Region, target.RoleARN}, policy: f.policy, shared: &f.shared}, nil
}

// accountOf returns the account of the last role that the target assumes, or ""
// if it assumes none.
func (f *Factory) accountOf(target Target) string {
	var last string
	for _, web := range f.settings.WebIdentity {
		last = web.RoleARN
	}
	for _, role := range f.settings.Roles {
		last = role.RoleARN
	}
	role, _ := arn.Parse(cmp.Or(target.RoleARN, last))
	return role.AccountID
}

func (f *Factory) config(ctx context.Context, fallbackRegion string) (aws.Config, *fault.Error) {
	if config, ok := f.configs[fallbackRegion]; ok {
		return config, nil
	}
	config, failure := f.load(ctx, fallbackRegion)
	if failure == nil {
		f.configs[fallbackRegion] = config
	}
	return config, failure
}

// Region returns the client's region.
func (c *Client) Region() string {
	return c.Config.Region
}

// Bound gives an operation of several calls and waits one deadline, and returns its timeout.
func (c *Client) Bound(ctx context.Context) (context.Context, time.Duration, context.CancelFunc) {
	return c.policy.Bound(ctx)
}

// Credentials returns credentials that have not expired.
func (c *Client) Credentials(ctx context.Context) (aws.Credentials, error) {
	credentials, err := c.Config.Credentials.Retrieve(ctx)
	if err != nil {
		return aws.Credentials{}, c.Fail(ctx, fault.From(err))
	}
	return credentials, nil
}

// Fail reports a failure as that of ctx's task, in the client's region.
func (c *Client) Fail(ctx context.Context, failure *fault.Error) error {
	return call.Fail(ctx, c.Region(), failure)
}

// SignedUntil returns when a signature meant to last until end stops working:
// it dies with its credentials.
func SignedUntil(credentials aws.Credentials, end time.Time) time.Time {
	if credentials.CanExpire && credentials.Expires.Before(end) {
		return credentials.Expires
	}
	return end
}
