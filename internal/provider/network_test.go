package provider_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/eksauth"
	"terraform-provider-mayfly/internal/providertest"
)

// headers keeps one header of each request that passes through it.
type headers struct {
	name string
	next http.Handler

	mu   sync.Mutex
	seen []string
}

func (h *headers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.seen = append(h.seen, r.Header.Get(h.name))
	h.mu.Unlock()
	h.next.ServeHTTP(w, r)
}

func (h *headers) all() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.seen
}

// beyondProxy names one of the test's servers by an address that is not
// loopback, since Go never sends a request for that to a proxy.
func beyondProxy(url string) string {
	return strings.Replace(url, "127.0.0.1", "0.0.0.0", 1)
}

// proxy starts a proxy that leads only to the account, whatever it is asked for.
func (s *services) proxy() (url string, requests *headers) {
	secure := strings.TrimPrefix(s.serve(s.aws, true), "https://")
	requests = &headers{name: "User-Agent", next: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			s.aws.ServeHTTP(w, r)
			return
		}
		server := sure(new(net.Dialer).DialContext(r.Context(), "tcp", secure))
		client, _, _ := http.NewResponseController(w).Hijack()
		s.t.Cleanup(func() { _, _ = client.Close(), server.Close() })
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		go func() { _, _ = io.Copy(client, server) }()
	})}
	return s.serve(requests, false), requests
}

func withoutProxyVariables(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
}

func TestProxyArgumentsOutrankTheEnvironment(t *testing.T) {
	for _, c := range []struct {
		secure            bool
		settings, carrier string // A and B are proxies. With no carrier, the provider connects directly.
	}{
		{false, "http_proxy=A", "A"},
		{false, "https_proxy=A", ""},
		{true, "https_proxy=A http_proxy=B", "A"},
		{true, "http_proxy=A", "A"},
		{true, "http_proxy=A https_proxy=", ""},
		{true, "http_proxy=A HTTPS_PROXY=B", "B"},
		{true, "https_proxy=A HTTPS_PROXY=B", "A"},
		{true, "HTTP_PROXY=A", ""},
		{false, "http_proxy= HTTP_PROXY=A", ""},
		{true, "https_proxy=A no_proxy=0.0.0.0", ""},
		{true, "https_proxy=A NO_PROXY=0.0.0.0", ""},
		{true, "https_proxy=A NO_PROXY=0.0.0.0 no_proxy=.example", "A"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			withoutProxyVariables(t)
			s := newServices(t)
			urls, requests := map[string]string{}, map[string]*headers{}
			urls["A"], requests["A"] = s.proxy()
			urls["B"], requests["B"] = s.proxy()
			block := object{"endpoints": []object{{"lambda": beyondProxy(s.serve(s.aws, c.secure))}}, "insecure": true, "max_retries": 0}
			for setting := range strings.FieldsSeq(c.settings) {
				name, value, _ := strings.Cut(strings.NewReplacer("=A", "="+urls["A"], "=B", "="+urls["B"]).Replace(setting), "=")
				if name == strings.ToUpper(name) {
					t.Setenv(name, value)
				} else {
					block[name] = value
				}
			}
			_, err := s.provider(block).Open(t.Context(), "lambda_invocation", invocation)
			if c.carrier == "" {
				wantError(t, err, "refused by the test")
			} else if err != nil {
				t.Error(err)
			}
			for name, proxy := range requests {
				if used := len(proxy.all()) > 0; used != (name == c.carrier) {
					t.Errorf("proxy %s was used: %t", name, used)
				}
			}
		})
	}
}

func TestCredentialPluginUsesTheBlocksProxyAndUserAgent(t *testing.T) {
	withoutProxyVariables(t)
	s := newServices(t)
	proxy, requests := s.proxy()
	auth := sure(s.provider(object{
		"http_proxy": proxy, "user_agent": []string{"platform/1"}, "assume_role": []object{{"role_arn": someRole}},
		"endpoints": []object{{"sts": beyondProxy(s.awsURL)}},
	}).Open(t.Context(), "eks_cluster_auth", `{"name": "shop"}`))
	t.Setenv("MAYFLY_EXEC_IDENTITY", auth.Get("exec", "env", "MAYFLY_EXEC_IDENTITY"))
	if err := eksauth.RunPlugin(t.Context(), []string{"shop"}, io.Discard); err != nil {
		t.Fatal(err)
	}
	if agents := requests.all(); len(agents) != 2 || !strings.HasSuffix(agents[1], "terraform-provider-mayfly/dev platform/1") {
		t.Errorf("the proxy saw %q, and should see the provider and then the plugin assume the role", agents)
	}
}

func TestTokenEndpointIsReachedThroughTheBlocksProxy(t *testing.T) {
	withoutProxyVariables(t)
	s := newServices(t)
	proxy, requests := s.proxy()
	_, err := s.provider(object{"https_proxy": proxy, "insecure": true}).
		Open(t.Context(), "cognito_client_token", s.grant(beyondProxy(s.serve(s.aws, true))))
	// `insecure` covers only AWS's APIs.
	wantError(t, err, "certificate")
	if len(requests.all()) == 0 {
		t.Error("the proxy saw no request")
	}
}

func TestOnlyInsecureAcceptsAnUntrustedCertificate(t *testing.T) {
	s := newServices(t)
	block := object{"endpoints": []object{{"lambda": s.serve(s.aws, true)}}, "insecure": false}
	_, err := s.provider(block).Open(t.Context(), "lambda_invocation", invocation)
	wantError(t, err, "certificate is not trusted")

	block["insecure"], block["kubernetes"] = true, []object{{"host": s.kubeURL, "token": "admin"}}
	if _, err := s.provider(block).Open(t.Context(), "lambda_invocation", invocation); err != nil {
		t.Error(err)
	}
	_, err = s.provider(block).Open(t.Context(), "kubernetes_secret", named)
	wantError(t, err, "certificate is not trusted")
}

func TestEveryRequestNamesMayflyInItsUserAgent(t *testing.T) {
	t.Setenv("TF_APPEND_USER_AGENT", "pipeline/7 (job 12)\n")
	s := newServices(t)
	aws, kube := &headers{name: "User-Agent", next: s.aws}, &headers{name: "User-Agent", next: s.kube}
	s.awsURL, s.kubeURL = s.serve(aws, false), s.serve(kube, true)
	p := s.provider(object{"user_agent": []string{"platform/1.2"}, "assume_role": []object{{"role_arn": someRole}}})
	sure(p.Open(t.Context(), "lambda_invocation", invocation))
	sure(p.Open(t.Context(), "kubernetes_secret", named))
	_, err := p.Open(t.Context(), "cognito_client_token", s.grant(s.awsURL))
	wantError(t, err, "invalid_client")

	const want = "terraform-provider-mayfly/dev platform/1.2 pipeline/7 (job 12)"
	if len(aws.all()) != 3 || fmt.Sprint(kube.all()) != "["+want+"]" {
		t.Errorf("AWS saw %q, and the cluster %q", aws.all(), kube.all())
	}
	for _, agent := range aws.all() {
		if !strings.HasSuffix(agent, want) {
			t.Errorf("AWS saw %q", agent)
		}
	}
}

func TestSkipMetadataAPICheckDialsNothing(t *testing.T) {
	for _, c := range []struct {
		skip     *bool
		disabled string // AWS_EC2_METADATA_DISABLED
		asks     bool
	}{{nil, "", true}, {new(true), "", false}, {new(true), "false", false}, {nil, "true", false}, {new(false), "true", true}} {
		withoutProxyVariables(t)
		t.Setenv("AWS_EC2_METADATA_DISABLED", c.disabled)
		s := newServices(t)
		metadata := s.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
			if !strings.HasSuffix(r.URL.Path, "/node") {
				_, _ = io.WriteString(w, "node")
				return
			}
			_ = json.NewEncoder(w).Encode(object{
				"Code": "Success", "AccessKeyId": "instance", "SecretAccessKey": hidden, "Expiration": time.Now().Add(time.Hour),
			})
		}), false)
		proxy, proxied := s.proxy()
		// A variable names the test's server too, so that no fault here can lead to a real one.
		t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata)
		block := s.block(object{
			"access_key": nil, "secret_key": nil, "skip_metadata_api_check": c.skip, "http_proxy": proxy,
			"ec2_metadata_service_endpoint": beyondProxy(metadata), "ec2_metadata_service_endpoint_mode": "IPv6",
		})
		var dials atomic.Int32
		p := sure(providertest.Configure(t.Context(), string(sure(json.Marshal(block))), s.counting(&dials, beyondProxy(metadata))))
		result, err := p.Open(t.Context(), "sts_credentials", "{}")
		if !c.asks {
			wantError(t, err, "No AWS credentials were found")
		} else if err != nil || result.Get("access_key") != "instance" {
			t.Errorf("%+v: got %v", c, err)
		}
		if (dials.Load() > 0) != c.asks || len(proxied.all()) > 0 {
			t.Errorf("%+v: %d dials, and %d requests to the proxy", c, dials.Load(), len(proxied.all()))
		}
	}
}

// counting is a dialer that leads only to a server named by beyondProxy, and counts every dial.
func (s *services) counting(dials *atomic.Int32, url string) call.Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1); "http://"+address != url {
			s.t.Errorf("dialled %s", address)
		}
		return s.dial(ctx, network, strings.Replace(address, "0.0.0.0", "127.0.0.1", 1))
	}
}

func TestSTSRegionMovesOnlyTheCallsToSTS(t *testing.T) {
	s := newServices(t)
	signatures := &headers{name: "Authorization", next: s.aws}
	s.awsURL = s.serve(signatures, false)
	p := s.provider(object{"sts_region": "us-west-2", "assume_role": []object{{"role_arn": someRole}}})
	sure(p.Open(t.Context(), "lambda_invocation", invocation))
	sure(p.Open(t.Context(), "sts_web_identity_token", `{"audience": ["a"], "signing_algorithm": "RS256"}`))
	sure(p.Open(t.Context(), "sts_web_identity_token", `{"audience": ["a"], "signing_algorithm": "RS256", "region": "eu-north-1"}`))
	for i, scope := range []string{"/us-west-2/sts/", "/eu-west-1/lambda/", "/us-west-2/sts/", "/eu-north-1/sts/"} {
		if !strings.Contains(signatures.all()[i], scope) {
			t.Errorf("call %d was not signed for %s", i, scope)
		}
	}
}

func TestSkipArgumentsLeaveTheAccountCheckOn(t *testing.T) {
	_, err := newServices(t).provider(object{
		"skip_credentials_validation": true, "skip_region_validation": true, "skip_requesting_account_id": true,
		"allowed_account_ids": []string{"999999999999"},
	}).Open(t.Context(), "lambda_invocation", invocation)
	wantError(t, err, "`allowed_account_ids` does not list")
}

func TestNetworkArgumentsThatAreWrongOrUnknownLeadNowhereElse(t *testing.T) {
	for block, want := range map[string]string{
		`"https_proxy": "http://user:` + hidden + `%@proxy"`: "must be a proxy's URL",
		`"http_proxy": "ftp://proxy"`:                        "must be a proxy's URL",
		`"sts_region": ""`:                                   "must be a region",
		`"retry_mode": "fast"`:                               "must be one of",
		`"ec2_metadata_service_endpoint": ""`:                "http:// or https://",
		`"ec2_metadata_service_endpoint_mode": "6"`:          `"IPv4" or "IPv6"`,
	} {
		_, err := providertest.Configure(t.Context(), "{"+block+"}", nil)
		wantError(t, err, want)
	}
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy", "sts_region", "ec2_metadata_service_endpoint"} {
		_, err := offline(t, fmt.Sprintf(`{%s, %q: %s}`, keys, name, unknown)).Open(t.Context(), "ssm_parameter", named)
		wantError(t, err, "`"+name+"` is not known")
	}
}

func TestUnknownTagsStopNoCall(t *testing.T) {
	p := newServices(t).provider(object{
		"default_tags": []object{{"tags": object{"build": providertest.Unknown}}},
		"ignore_tags":  []object{{"keys": []string{providertest.Unknown}}},
	})
	if _, err := p.Open(t.Context(), "lambda_invocation", invocation); err != nil {
		t.Error(err)
	}
}
