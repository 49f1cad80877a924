package call

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// NoRedirects is an http.Client's CheckRedirect. A redirect would take the
// credentials and the body to another server.
func NoRedirects(*http.Request, []*http.Request) error {
	return http.ErrUseLastResponse
}

// Tune makes a transport dial as the policy says, and report a proxy's refusal
// as a request that was never sent.
func (p Policy) Tune(transport *http.Transport) {
	if p.Dial != nil {
		transport.DialContext = p.Dial
	}
	transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
		if response.StatusCode == http.StatusOK {
			return nil
		}
		return &net.OpError{Op: "proxyconnect", Err: fault.ProxyRefusal(response.StatusCode)}
	}
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// RequestID returns a reply's header, for logs and errors, if it is a UUID, as
// AWS's and Kubernetes' request IDs are. A server can put anything in a header,
// so it returns "" for other text, and for a UUID that is part of a value sent.
func RequestID(ctx context.Context, header http.Header, name string) string {
	id := header.Get(name)
	if !uuid.MatchString(id) || redact.Holds(ctx, id) {
		return ""
	}
	return id
}

// Buffer reads a reply's whole body into memory, so that one that is cut short
// fails as a broken connection, before any of it is decoded. It stops with an
// error after limit bytes.
func Buffer(response *http.Response, limit int64) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit))
	err = errors.Join(err, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}
