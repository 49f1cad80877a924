package provider_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/awsfront"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// who returns the user and the cluster that a kubernetes block reaches, or its error.
func (s *services) who(cluster object) (string, error) {
	p, err := providertest.Configure(s.t.Context(), string(sure(json.Marshal(s.block(object{"kubernetes": []object{cluster}})))), s.dial)
	if err != nil {
		return "", err
	}
	secret, err := p.Open(s.t.Context(), "kubernetes_secret", named)
	return secret.Get("data", "who"), err
}

func TestKubeconfigChoosesTheClusterAndTheUser(t *testing.T) {
	s := newServices(t)
	text := s.kubeconfig()
	path := s.file(text)
	type variables = map[string]string
	for name, c := range map[string]struct {
		block object
		env   variables
		want  string
	}{
		"text":                   {object{"config_raw": text}, nil, "ann/dev"},
		"text saved on Windows":  {object{"config_raw": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")}, nil, "ann/dev"},
		"text and context":       {object{"config_raw": text, "config_context": "prod"}, nil, "bob/prod"},
		"text beside variables":  {object{"config_raw": text}, variables{"KUBE_CONFIG_PATH": "absent", "KUBE_HOST": "elsewhere.example"}, "ann/dev"},
		"cluster":                {object{"config_path": path, "config_context_cluster": "prod"}, nil, "ann/prod"},
		"user":                   {object{"config_path": path, "config_context_auth_info": "bob"}, nil, "bob/dev"},
		"cluster variable":       {object{"config_path": path}, variables{"KUBE_CTX_CLUSTER": "prod"}, "ann/prod"},
		"user variable":          {object{}, variables{"KUBE_CONFIG_PATH": path, "KUBE_CTX_AUTH_INFO": "bob"}, "bob/dev"},
		"user beside KUBE_TOKEN": {object{"config_path": path, "config_context_auth_info": "bob"}, variables{"KUBE_TOKEN": "eve"}, "bob/dev"},
		"cluster beside KUBE_HOST": {
			object{"config_context_cluster": "prod"}, variables{"KUBE_CONFIG_PATH": path, "KUBE_HOST": "elsewhere.example", "KUBE_CTX_CLUSTER": "dev"}, "ann/prod",
		},
		"both with no context": {
			object{"config_raw": strings.Replace(text, "current-context: dev", "", 1), "config_context_cluster": "prod", "config_context_auth_info": "ann"}, nil, "ann/prod",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for variable, value := range c.env {
				t.Setenv(variable, value)
			}
			if got, err := s.who(c.block); got != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestKubeconfigThatLeavesADoubtIsRefused(t *testing.T) {
	s := newServices(t)
	text := s.kubeconfig()
	t.Setenv("KUBE_CONFIG_PATH", s.file(text))
	for _, c := range []struct {
		block object
		want  string
	}{
		{object{"config_raw": ""}, "`kubernetes.config_raw` is empty"},
		{object{"config_raw": providertest.Unknown}, "`kubernetes.config_raw` is not known"},
		{object{"config_raw": "users: [" + hidden}, "`config_raw` is not a kubeconfig"},
		{object{"config_raw": "/home/" + hidden}, "`config_path`"},
		{object{"config_raw": text, "config_path": "a"}, "cannot be specified when"},
		{object{"config_raw": text, "in_cluster": true}, "Keep only one"},
		{object{"config_raw": text, "eks": []object{{"name": "shop"}}}, "Keep `eks` alone"},
		{object{"config_raw": strings.Replace(text, "token: ann", `client-certificate: a, client-key: "KEY\n`+hidden+`"`, 1)}, "unable to read client-key"},
		{object{"config_context_cluster": "typo"}, `has no cluster "typo"`},
		{object{"config_context_auth_info": "typo"}, `has no user "typo"`},
		{object{"config_context_cluster": ""}, "`kubernetes.config_context_cluster` is empty"},
		{object{"host": "h", "config_context_auth_info": "bob"}, "no kubeconfig is"},
		{object{"in_cluster": true, "config_context_auth_info": "bob"}, "Keep only one"},
	} {
		_, err := s.who(c.block)
		wantError(t, err, c.want)
	}
	if calls := len(s.kube.Calls("")); calls > 0 {
		t.Errorf("made %d calls", calls)
	}
}

func TestProxyThatWantsCredentialsIsAskedOnce(t *testing.T) {
	s := newServices(t)
	var asked atomic.Int32
	cluster := s.cluster()
	cluster["proxy_url"] = s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusProxyAuthRequired)
	}), false)
	for _, host := range []string{s.kubeURL, s.awsURL} {
		cluster["host"] = host
		_, err := s.provider(object{"timeout": "3s", "kubernetes": []object{cluster}}).Open(t.Context(), "kubernetes_secret", named)
		wantError(t, err, "answered 407")
		wantError(t, err, "user name and password")
		if times := asked.Swap(0); times != 1 {
			t.Errorf("%s: the proxy was asked %d times", host, times)
		}
	}
}

var eksShop = object{"kubernetes": []object{{"eks": []object{{"name": "shop"}}}}}

func TestNewAccessEntryIsWaitedForWithAFreshTokenEachTime(t *testing.T) {
	t.Parallel()
	s := newServices(t)
	s.kube.Inject("", 2, tap.Refuse(http.StatusUnauthorized, "", "Unauthorized"))
	_, err := s.provider(eksShop).Open(t.Context(), "kubernetes_secret", named)
	tokens := map[string]bool{}
	for _, call := range s.kube.Calls("") {
		tokens[call.Caller] = true
	}
	if err != nil || len(tokens) != 3 {
		t.Errorf("got %v with %d different tokens", err, len(tokens))
	}
}

func TestDenialOnEKSIsWaitedOutOnlyAfterWrites(t *testing.T) {
	t.Parallel()
	s := newServices(t)
	s.kube.Inject("", 2, tap.Deny)
	p := s.provider(eksShop)
	_, err := p.Open(t.Context(), "kubernetes_secret", named)
	wantError(t, err, "Access is denied")
	if _, err := p.Open(t.Context(), "kubernetes_secret", `{"name": "x", "wait_for": {"type": "bool", "value": true}}`); err != nil {
		t.Error(err)
	}
}

func TestOutpostsClusterIsSignedForByIDOnlyWithoutAnEtcdInstanceType(t *testing.T) {
	s := newServices(t)
	for instanceType, want := range map[string]string{"": "outpost-id", "m5.large": "edge"} {
		s.account.SetCluster("edge", awsfront.Cluster{
			Status: "ACTIVE", Endpoint: s.kubeURL, CACertificate: []byte("pem"), OutpostID: "outpost-id", EtcdInstanceType: instanceType,
		})
		connection := sure(s.provider(nil).Open(t.Context(), "eks_cluster_connection", `{"name": "edge"}`))
		signed := sure(base64.RawURLEncoding.DecodeString(strings.TrimPrefix(connection.Get("token"), "k8s-aws-v1.")))
		request := sure(http.NewRequestWithContext(t.Context(), http.MethodGet, string(signed), nil))
		if _, err := s.keys.Verify(request.Host, request.URL.Query(), http.Header{"X-K8s-Aws-Id": {want}}, "sts"); err != nil {
			t.Errorf("with the instance type %q, the token is not for %s: %v", instanceType, want, err)
		}
	}
}

func TestLongEKSTokenIsAWarning(t *testing.T) {
	s := newServices(t)
	for length, warned := range map[int]bool{1000: false, 4000: true} {
		auth, err := s.provider(object{"token": strings.Repeat("t", length)}).Open(t.Context(), "eks_cluster_auth", named)
		if err != nil || strings.Contains(auth.Warnings, "4,096 bytes") != warned || !strings.HasPrefix(auth.Get("token"), "k8s-aws-v1.") {
			t.Errorf("with a session token of %d bytes: got %v, and the warnings %q", length, err, auth.Warnings)
		}
	}

	s.kube.Inject("", 1, tap.Refuse(http.StatusUnauthorized, "", "Unauthorized"))
	cluster := s.cluster()
	cluster["token"] = fmt.Sprint("k8s-aws-v1.", strings.Repeat("t", 5000))
	_, err := s.who(cluster)
	wantError(t, err, "4,096 bytes")
}
