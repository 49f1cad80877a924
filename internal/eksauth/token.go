// Package eksauth signs in to EKS clusters: it mints tokens, looks clusters up,
// and answers as a client-go credential plugin.
package eksauth

import (
	"context"
	"encoding/base64"
	"net/http"
	"sync/atomic"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

const (
	tokenPrefix = "k8s-aws-v1."
	// EKS counts from the signing time, whatever X-Amz-Expires says.
	tokenLifetime = 15 * time.Minute
	// Long enough for a request to arrive, even with some clock skew.
	renewalMargin = time.Minute
	emptySHA256   = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
)

// Token is a bearer token for one cluster.
type Token struct {
	Value   string
	Expires time.Time // the earlier of its own end and its credentials'
}

// Mint signs a token locally. clusterID is the cluster's name, or the TokenID that Describe gives.
func Mint(ctx context.Context, client *awsclient.Client, clusterID string) (Token, error) {
	credentials, err := client.Credentials(ctx)
	if err != nil {
		return Token{}, err
	}
	// EKS accepts only AWS's own host, so endpoint overrides must not apply.
	endpoint, err := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sts.EndpointParameters{Region: new(client.Region())})
	if err != nil {
		return Token{}, client.Fail(ctx, &fault.Error{Cause: "The region has no STS endpoint.", Fix: "Correct `region`."})
	}
	address := endpoint.URI
	address.Path, address.RawQuery = "/", "Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60"
	request := &http.Request{Method: http.MethodGet, URL: &address, Header: http.Header{"X-K8s-Aws-Id": {clusterID}}}

	now := time.Now().Truncate(time.Second)
	signed, _, err := v4.NewSigner().PresignHTTP(ctx, credentials, request, emptySHA256, "sts", client.Region(), now)
	if err != nil {
		return Token{}, client.Fail(ctx, &fault.Error{Cause: "The token cannot be signed.", Fix: "Check the credentials and `region`."})
	}
	return Token{
		Value:   tokenPrefix + base64.RawURLEncoding.EncodeToString([]byte(signed)),
		Expires: awsclient.SignedUntil(credentials, now.Add(tokenLifetime)),
	}, nil
}

// Renewing returns a source of tokens that are not about to end. It reuses
// each one until it is rejected, because the cluster calls STS for every token
// that it has not seen.
func Renewing(client *awsclient.Client, clusterID string) kube.TokenSource {
	var held atomic.Pointer[Token]
	return func(ctx context.Context, rejected string) (string, error) {
		if token := held.Load(); token != nil && token.Value != rejected && time.Now().Before(token.Expires) {
			return token.Value, nil
		}
		token, err := mintWithMargin(ctx, client, clusterID)
		if err == nil {
			held.Store(&token)
		}
		return token.Value, err
	}
}

// mintWithMargin reports an early end, for holders that use a token to the last.
func mintWithMargin(ctx context.Context, client *awsclient.Client, clusterID string) (Token, error) {
	token, err := Mint(ctx, client, clusterID)
	token.Expires = awsclient.RenewAt(token.Expires, renewalMargin)
	return token, err
}
