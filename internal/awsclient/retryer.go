package awsclient

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"

	"terraform-provider-mayfly/internal/call"
)

const defaultMaxRetries = 25

// applyRetrySettings also reads the environment and the profile, which the SDK
// does not once it is given a retryer.
func (s Settings) applyRetrySettings(loaded *aws.Config) {
	attempts, mode := 0, aws.RetryMode(s.RetryMode)
	if s.MaxRetries != nil {
		attempts = int(*s.MaxRetries) + 1
	}
	for _, source := range loaded.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			attempts, mode = cmp.Or(attempts, source.RetryMaxAttempts), cmp.Or(mode, source.RetryMode)
		case config.SharedConfig:
			attempts, mode = cmp.Or(attempts, source.RetryMaxAttempts), cmp.Or(mode, source.RetryMode)
		}
	}
	loaded.RetryMaxAttempts = attempts // Zero leaves the retryer's own limit.
	if mode == aws.RetryModeAdaptive {
		shared := &adaptive{Standard: retry.NewStandard(retryOptions)}
		loaded.Retryer = func() aws.Retryer { return shared }
	}
}

func retryOptions(o *retry.StandardOptions) {
	o.MaxAttempts = defaultMaxRetries + 1
	o.RateLimiter = ratelimit.None
	o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
		return call.Backoff(attempt), nil
	})
}

func newRetryer() aws.Retryer {
	return retry.NewStandard(retryOptions)
}

// adaptive keeps the SDK's adaptive rate for each service and region. The SDK
// keeps one for each client, and a client here lasts for one call.
type adaptive struct {
	*retry.Standard

	rates sync.Map
}

func (a *adaptive) GetAttemptToken(ctx context.Context) (func(error) error, error) {
	stored, _ := a.rates.LoadOrStore([2]string{awsmiddleware.GetServiceID(ctx), awsmiddleware.GetRegion(ctx)}, retry.NewAdaptiveMode())
	rate, _ := stored.(*retry.AdaptiveMode)
	return rate.GetAttemptToken(ctx)
}
