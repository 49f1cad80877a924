package awsclient

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

const (
	defaultMaxRetries = 25
	// Enough to keep a connection for each of Terraform's workers.
	idleConnections = 64
)

// load applies the settings on top of the SDK's chain.
func (f *Factory) load(ctx context.Context, fallbackRegion string) (aws.Config, *fault.Error) {
	s := f.settings
	endpoints := map[string]string{}
	maps.Copy(endpoints, s.Endpoints)
	options := config.LoadOptions{
		Region:                      s.Region,
		DefaultRegion:               fallbackRegion,
		SharedConfigProfile:         s.Profile,
		SharedConfigFiles:           s.SharedConfigFiles,
		SharedCredentialsFiles:      s.SharedCredentialsFiles,
		UseFIPSEndpoint:             choice(s.UseFIPS, aws.FIPSEndpointStateEnabled, aws.FIPSEndpointStateDisabled),
		UseDualStackEndpoint:        choice(s.UseDualStack, aws.DualStackEndpointStateEnabled, aws.DualStackEndpointStateDisabled),
		EndpointResolverWithOptions: endpointOverrides(endpoints),
		HTTPClient:                  awshttp.NewBuildableClient().WithTransportOptions(f.tune),
		Retryer:                     newRetryer,
		APIOptions:                  []func(*middleware.Stack) error{f.supervise},
		Logger:                      logging.Nop{},
	}
	if s.AccessKey != "" {
		options.Credentials = credentials.NewStaticCredentialsProvider(s.AccessKey, s.SecretKey, s.Token)
	}
	bundle, failure := s.caBundle()
	if failure = cmp.Or(failure, s.checkSharedFiles()); failure != nil {
		return aws.Config{}, failure
	}
	if bundle != nil {
		options.CustomCABundle = bytes.NewReader(bundle)
	}

	loaded, err := config.LoadDefaultConfig(ctx, func(o *config.LoadOptions) error {
		*o = options
		return nil
	})
	if err != nil {
		return aws.Config{}, &fault.Error{
			Cause: "The AWS configuration cannot be loaded: " + redact.Clean(s.withholding(ctx), err.Error()) + ".",
			Fix:   "Check `profile`, the shared config and credentials files, and the AWS_* environment variables.",
		}
	}
	if loaded.BaseEndpoint != nil && endpoints["sts"] == "" {
		// The SDK makes its STS client, for a profile's role or a web identity, before it
		// reads the endpoint for all services. A client made now knows the right one.
		endpoints["sts"] = aws.ToString(sts.NewFromConfig(loaded).Options().BaseEndpoint)
	}
	loaded.RetryMaxAttempts = maxAttempts(s.MaxRetries, loaded)
	// Each SDK client clones a buildable HTTP client; hiding the type keeps one pool.
	loaded.HTTPClient = struct{ aws.HTTPClient }{loaded.HTTPClient}
	return loaded, nil
}

// maxAttempts also reads the environment and the profile, which the SDK does
// not once it is given a retryer. Zero leaves the retryer's own limit.
func maxAttempts(maxRetries *int64, loaded aws.Config) (attempts int) {
	if maxRetries != nil {
		return int(*maxRetries) + 1
	}
	for _, source := range loaded.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			attempts = cmp.Or(attempts, source.RetryMaxAttempts)
		case config.SharedConfig:
			attempts = cmp.Or(attempts, source.RetryMaxAttempts)
		}
	}
	return attempts
}

// choice maps an optional setting to an SDK state, whose zero value is "unset".
func choice[State ~uint](setting *bool, on, off State) State {
	switch {
	case setting == nil:
		return 0
	case *setting:
		return on
	default:
		return off
	}
}

func (f *Factory) tune(transport *http.Transport) {
	transport.MaxIdleConnsPerHost = idleConnections
	f.policy.Tune(transport)
}

func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = defaultMaxRetries + 1
		o.RateLimiter = ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			return call.Backoff(attempt), nil
		})
	})
}

// endpointOverrides uses the SDK's older resolver because only that one also
// reaches the STS client that the SDK makes for a profile's role.
//
//nolint:staticcheck // Deprecated, for the reason above.
func endpointOverrides(urls map[string]string) aws.EndpointResolverWithOptions {
	return aws.EndpointResolverWithOptionsFunc(func(serviceID, region string, _ ...any) (aws.Endpoint, error) {
		if url := urls[services[serviceID].endpointName]; url != "" {
			return aws.Endpoint{URL: url, SigningRegion: region, Source: aws.EndpointSourceCustom}, nil
		}
		return aws.Endpoint{}, &aws.EndpointNotFoundError{}
	})
}
