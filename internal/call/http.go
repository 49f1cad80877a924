package call

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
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
		return &net.OpError{Op: "proxyconnect", Err: fmt.Errorf("the proxy answered %d", response.StatusCode)}
	}
}

var requestID = regexp.MustCompile(`^[a-zA-Z0-9-]{1,64}$`)

// RequestID returns a reply's header if it has the form of a request ID.
func RequestID(header http.Header, name string) string {
	return requestID.FindString(header.Get(name))
}

// Buffer reads a reply's whole body into memory, so that one that is cut short
// fails as a broken connection, before any of it is decoded.
func Buffer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}
