package awsclient

import (
	"bytes"
	"cmp"
	"context"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// load applies the settings on top of the SDK's chain.
func (f *Factory) load(ctx context.Context, fallbackRegion string) (aws.Config, *fault.Error) {
	s := f.settings
	endpoints := map[string]string{}
	maps.Copy(endpoints, s.Endpoints)
	// It is filled in below, because the profile may name its endpoint.
	metadata := &struct{ *imds.Client }{}
	options := config.LoadOptions{
		Region:                      s.Region,
		DefaultRegion:               fallbackRegion,
		SharedConfigProfile:         s.Profile,
		SharedConfigFiles:           expanded(s.SharedConfigFiles),
		SharedCredentialsFiles:      expanded(s.SharedCredentialsFiles),
		UseFIPSEndpoint:             choice(s.UseFIPS, aws.FIPSEndpointStateEnabled, aws.FIPSEndpointStateDisabled),
		UseDualStackEndpoint:        choice(s.UseDualStack, aws.DualStackEndpointStateEnabled, aws.DualStackEndpointStateDisabled),
		EndpointResolverWithOptions: endpointOverrides(endpoints),
		HTTPClient:                  f.httpClient(),
		Retryer:                     newRetryer,
		APIOptions:                  []func(*middleware.Stack) error{supervisor{Factory: f}.addTo},
		Logger:                      logging.Nop{},
		EC2IMDSClientEnableState:    choice(s.SkipMetadata, imds.ClientDisabled, imds.ClientEnabled),
		EC2IMDSEndpoint:             s.MetadataEndpoint,
		EC2RoleCredentialOptions:    func(o *ec2rolecreds.Options) { o.Client = metadata },
	}
	_ = options.EC2IMDSEndpointMode.SetFromString(s.MetadataMode) // The provider block has validated it.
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
	metadata.Client = f.metadataClient(loaded)
	s.applyRetrySettings(&loaded)
	// Each SDK client clones a buildable HTTP client; hiding the type keeps one pool.
	loaded.HTTPClient = struct{ aws.HTTPClient }{loaded.HTTPClient}
	return loaded, nil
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
