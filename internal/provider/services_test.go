package provider_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/awsfront"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const (
	named    = `{"name": "x"}`
	someRole = "arn:aws:iam::123456789012:role/r"
)

// sure unwraps the result of a step that only arranges a test.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// services is an AWS account without moto, so with only STS, Lambda and EKS,
// and a stand-in for a cluster. Its providers can dial nothing else.
type services struct {
	t                 *testing.T
	keys              *awsfront.Keys
	account           *awsfront.Front
	user              awsfront.Identity
	aws, kube         *tap.Tap
	awsURL, kubeURL   string
	authority         string // of every server that speaks TLS
	own, refusedDials sync.Map
}

func newServices(t *testing.T) *services {
	keys := &awsfront.Keys{}
	s := &services{t: t, keys: keys, account: awsfront.New("123456789012", "", keys), user: keys.User("123456789012", "admin")}
	s.aws, s.kube = tap.New(s.account), tap.New(whoAmI{})
	s.awsURL, s.kubeURL = s.serve(s.aws, false), s.serve(s.kube, true)
	s.account.SetCluster("shop", awsfront.Cluster{Status: "ACTIVE", Endpoint: s.kubeURL, CACertificate: []byte(s.authority)})
	return s
}

func (s *services) serve(handler http.Handler, withTLS bool) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if withTLS {
		server.StartTLS()
		s.authority = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	} else {
		server.Start()
	}
	s.t.Cleanup(server.Close)
	s.own.Store(server.Listener.Addr().String(), true)
	return server.URL
}

// dial refuses every address but those of the test's own servers.
func (s *services) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if _, own := s.own.Load(address); !own {
		s.refusedDials.Store(address, true)
		return nil, &net.OpError{Op: "dial", Err: fmt.Errorf("lookup %s: refused by the test", address)}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (s *services) cluster() object {
	return object{"host": s.kubeURL, "cluster_ca_certificate": s.authority, "token": "admin"}
}

// block returns a provider block, in which extra replaces the defaults.
func (s *services) block(extra object) object {
	endpoints := object{}
	for _, name := range awsclient.EndpointNames() {
		endpoints[name] = s.awsURL
	}
	block := object{
		"region": "eu-west-1", "access_key": s.user.AccessKey, "secret_key": s.user.SecretKey,
		"endpoints": []any{endpoints}, "kubernetes": []any{s.cluster()},
	}
	maps.Copy(block, extra)
	return block
}

func (s *services) provider(extra object) *providertest.Provider {
	return sure(providertest.Configure(s.t.Context(), string(sure(json.Marshal(s.block(extra)))), s.dial))
}

func (s *services) file(content string) string {
	path := filepath.Join(s.t.TempDir(), "file")
	sure(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// kubeconfig has two clusters, which differ in their path, and two users.
func (s *services) kubeconfig() string {
	return fmt.Sprintf(`
current-context: dev
contexts:
- {name: dev, context: {cluster: dev, user: ann}}
- {name: prod, context: {cluster: prod, user: bob}}
clusters:
- {name: dev, cluster: {server: "%[1]s/dev", certificate-authority-data: %[2]s}}
- {name: prod, cluster: {server: "%[1]s/prod", certificate-authority-data: %[2]s}}
users:
- {name: ann, user: {token: ann}}
- {name: bob, user: {token: bob}}
`, s.kubeURL, sure(json.Marshal([]byte(s.authority))))
}

func (s *services) grant(server string) string {
	return fmt.Sprintf(`{"token_url": "%s/oauth2/token", "client_id": "a", "client_secret": %q}`, server, hidden)
}

// whoAmI answers with a Secret whose key "who" holds the token and the start of the path.
type whoAmI struct{}

func (whoAmI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	prefix, _, _ := strings.Cut(r.URL.Path, "/api/")
	who := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + prefix
	_ = json.NewEncoder(w).Encode(object{"kind": "Secret", "metadata": object{"uid": "1"}, "data": object{"who": []byte(who)}})
}

func (whoAmI) Identify(r *http.Request, _ []byte) (operation, caller string) {
	return r.Method, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (whoAmI) Refuse(w http.ResponseWriter, _ *http.Request, status int, _, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"kind": "Status", "message": message, "details": object{"kind": "secrets"}})
}
