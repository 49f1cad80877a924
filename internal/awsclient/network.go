package awsclient

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"golang.org/x/net/http/httpproxy"
)

const (
	// Enough to keep a connection for each of Terraform's workers.
	idleConnections = 64
	// The SDK's own limits, which let a machine that is no instance find that out quickly.
	metadataDialTimeout  = 250 * time.Millisecond
	metadataReplyTimeout = 500 * time.Millisecond
)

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
func (s Settings) Proxy() func(*http.Request) (*url.URL, error) {
	proxies := httpproxy.FromEnvironment()
	if s.HTTPProxy != nil {
		proxies.HTTPProxy, proxies.HTTPSProxy = *s.HTTPProxy, cmp.Or(proxies.HTTPSProxy, *s.HTTPProxy)
	}
	if s.HTTPSProxy != nil {
		proxies.HTTPSProxy = *s.HTTPSProxy
	}
	proxies.NoProxy = cmp.Or(s.NoProxy, proxies.NoProxy)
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
