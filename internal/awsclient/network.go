package awsclient

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"golang.org/x/net/http/httpproxy"
)

const (
	// Enough to keep a connection for each of Terraform's workers.
	idleConnections = 64
	// The SDK's own limits, which let a machine that is no instance find that out quickly.
	metadataDialTimeout  = 250 * time.Millisecond
	metadataReplyTimeout = 500 * time.Millisecond
)

// Network says how AWS is reached. A proxy's URL may hold a password.
type Network struct {
	HTTPProxy, HTTPSProxy *string // nil for the environment's, and "" for none
	NoProxy               string
	Insecure              bool
	RetryMode             string
	SkipMetadata          *bool
	MetadataEndpoint      string
	MetadataMode          string
}

// IsProxy reports whether text is "" or names a proxy. Go would pass over one
// that it cannot parse, and connect directly.
func IsProxy(text string) bool {
	if text == "" {
		return true
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	parsed, err := url.Parse(text)
	return err == nil && parsed.Hostname() != "" && slices.Contains([]string{"http", "https", "socks5", "socks5h"}, parsed.Scheme)
}

// Proxy returns an http.Transport's choice of proxy, by hashicorp/aws's rules.
func (n Network) Proxy() func(*http.Request) (*url.URL, error) {
	proxies := httpproxy.FromEnvironment()
	if n.HTTPProxy != nil {
		proxies.HTTPProxy, proxies.HTTPSProxy = *n.HTTPProxy, cmp.Or(proxies.HTTPSProxy, *n.HTTPProxy)
	}
	if n.HTTPSProxy != nil {
		proxies.HTTPSProxy = *n.HTTPSProxy
	}
	proxies.NoProxy = cmp.Or(n.NoProxy, proxies.NoProxy)
	choose := proxies.ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return choose(request.URL) }
}

func (f *Factory) httpClient() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
		transport.MaxIdleConnsPerHost = idleConnections
		transport.Proxy = f.settings.Proxy()
		transport.TLSClientConfig.InsecureSkipVerify = f.settings.Insecure
		f.policy.Tune(transport)
	})
}

// metadataClient calls the EC2 metadata service. The SDK's own would ignore the
// policy's dialer, and would go through the proxy, whose instance has another role.
func (f *Factory) metadataClient(loaded aws.Config) *imds.Client {
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: metadataDialTimeout}).DialContext, ResponseHeaderTimeout: metadataReplyTimeout,
		DisableKeepAlives: true,
	}
	f.policy.Tune(transport)
	loaded.HTTPClient = &http.Client{Transport: transport}
	return imds.NewFromConfig(loaded)
}

// addUserAgent puts the provider's products after the SDK's. The SDK's own
// options for that would rewrite their spaces and brackets.
func (f *Factory) addUserAgent(stack *middleware.Stack) error {
	add := func(
		ctx context.Context, in middleware.BuildInput, next middleware.BuildHandler,
	) (middleware.BuildOutput, middleware.Metadata, error) {
		if request, ok := in.Request.(*smithyhttp.Request); ok {
			request.Header.Set("User-Agent", strings.TrimSpace(request.Header.Get("User-Agent")+" "+f.policy.UserAgent))
		}
		return next.HandleBuild(ctx, in)
	}
	return stack.Build.Add(middleware.BuildMiddlewareFunc("mayfly.agent", add), middleware.After)
}
