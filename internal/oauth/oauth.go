// Package oauth gets access tokens by the OAuth client-credentials grant.
package oauth

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// maxReply is far above any token.
const maxReply = 1 << 20

// Grant is a request for a token. It holds a secret: never format it.
type Grant struct {
	TokenURL     string
	ClientID     string
	ClientSecret string
	Scopes       []string
	// Authorities are those to trust for TokenURL; nil for the system's.
	Authorities *x509.CertPool
	Proxy       func(*http.Request) (*url.URL, error)
}

// SafeURL reports whether a client secret may be sent to the address: over
// HTTPS, or to this machine.
func SafeURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	local := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	return parsed.Scheme == "https" || (parsed.Scheme == "http" && local)
}

// Token asks for an access token. Its expiry is zero if the server gave none.
func Token(ctx context.Context, policy call.Policy, grant Grant) (*oauth2.Token, error) {
	address, err := url.Parse(grant.TokenURL)
	if err != nil {
		return nil, call.Fail(ctx, "", &fault.Error{Cause: "`token_url` is not a URL.", Fix: "Correct it."})
	}
	config := clientcredentials.Config{
		ClientID: grant.ClientID, ClientSecret: grant.ClientSecret, TokenURL: grant.TokenURL,
		Scopes: grant.Scopes, AuthStyle: oauth2.AuthStyleInHeader,
	}
	transport := &http.Transport{Proxy: grant.Proxy, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: grant.Authorities}}
	policy.Tune(transport)

	var token *oauth2.Token
	failure := policy.Retry(redact.With(ctx, grant.ClientSecret), func(ctx context.Context, number int) *call.Setback {
		seen := &observer{next: transport, userAgent: policy.UserAgent}
		client := &http.Client{Transport: seen, CheckRedirect: call.NoRedirects}
		started := time.Now()
		token, err = config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		policy.Log(ctx, call.Attempt{
			Operation: "oauth2/token", Task: call.Task(ctx), Place: address.Host, Number: number,
			Duration: time.Since(started), Status: seen.status, RequestID: seen.requestID,
		})
		return explain(ctx, err, seen, number)
	})
	if failure != nil {
		return nil, call.Fail(ctx, address.Host, failure)
	}
	return token, nil
}

// observer keeps what the oauth2 package flattens into text that can quote the reply.
type observer struct {
	next      http.RoundTripper
	userAgent string
	status    int
	requestID string
	broken    error
}

func (o *observer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", o.userAgent)
	response, err := o.next.RoundTrip(request)
	if err == nil {
		o.status, o.requestID = response.StatusCode, call.RequestID(request.Context(), response.Header, "X-Amz-Cognito-Request-Id")
		_, err = call.Buffer(response, maxReply)
	}
	if o.broken = err; err != nil {
		return nil, err
	}
	return response, nil
}

var fixes = map[string]string{
	"invalid_client":      "Check `client_id` and `client_secret`.",
	"invalid_scope":       "Check `scopes` against those that the app client allows.",
	"invalid_grant":       "Allow the client_credentials flow on the app client, with at least one custom scope.",
	"unauthorized_client": "Allow the client_credentials flow on the app client.",
}

func explain(ctx context.Context, err error, seen *observer, attempt int) *call.Setback {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return nil
	case seen.broken != nil:
		return &call.Setback{Failure: fault.Network(seen.broken), Retry: call.WorthResending(seen.broken, attempt)}
	case !refused:
		return &call.Setback{Failure: fault.Malformed()}
	}
	said := redact.Clean(ctx, refusal.ErrorCode+" "+refusal.ErrorDescription)
	return &call.Setback{Retry: call.IsTransient(seen.status), Failure: &fault.Error{
		Cause: strings.TrimRight(fmt.Sprintf("The token endpoint answered %d: %s", seen.status, said), ":. ") + ".",
		Fix:   cmp.Or(fixes[refusal.ErrorCode], "Check that `token_url` is the pool's domain followed by /oauth2/token, then try again."),
	}}
}
