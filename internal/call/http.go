package call

import (
	"bytes"
	"errors"
	"io"
	"net/http"
)

// NoRedirects is an http.Client's CheckRedirect. A redirect would take the
// credentials and the body to another server.
func NoRedirects(*http.Request, []*http.Request) error {
	return http.ErrUseLastResponse
}

// Buffer reads a reply's whole body into memory, so that one that is cut short
// fails as a broken connection, before any of it is decoded.
func Buffer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}
