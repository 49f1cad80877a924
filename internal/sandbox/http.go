package sandbox

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
)

func answers(ctx context.Context, client *http.Client, url string) bool {
	status, _, err := send(ctx, client, http.MethodGet, url, nil, "")
	return err == nil && status == http.StatusOK
}

// serve runs a handler on loopback until Stop, over TLS if there is a config.
func (s *Stack) serve(handler http.Handler, config *tls.Config) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Broken connections are often the point.
	if server.TLS = config; config == nil {
		server.Start()
	} else {
		server.StartTLS()
	}
	s.onStop(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func send(ctx context.Context, client *http.Client, method, url string, header http.Header, body string) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	reply, err := io.ReadAll(response.Body)
	return response.StatusCode, reply, errors.Join(err, response.Body.Close())
}
