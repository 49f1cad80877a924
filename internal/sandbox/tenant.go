package sandbox

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"terraform-provider-mayfly/internal/sandbox/awsfront"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// Region is the default region of every account.
const Region = "us-east-1"

// Tenant is an AWS account and a namespace that nothing else in the stack
// uses, each behind a tap of its own.
type Tenant struct {
	Stack *Stack
	Dir   string

	Account *awsfront.Front
	Admin   awsfront.Identity
	AWSURL  string
	AWSTap  *tap.Tap
	// Direct reaches the account past its tap, to arrange and inspect.
	Direct aws.Config

	Namespace  string
	KubeURL    string
	KubeTap    *tap.Tap
	Kubeconfig string // a path
}

// NewTenant makes an empty account and namespace.
func (s *Stack) NewTenant(ctx context.Context) (*Tenant, error) {
	serial := s.serial.Add(1)
	t := &Tenant{Stack: s, Namespace: fmt.Sprintf("tenant-%d", serial), Dir: filepath.Join(s.Dir, fmt.Sprintf("t%d", serial))}
	t.Account = awsfront.New(fmt.Sprint(100_000_000_000+serial), s.motoURL, s.Keys)
	t.Admin = s.Keys.User(t.Account.ID, AdminUser)
	t.AWSTap = tap.New(t.Account)
	t.AWSURL = s.serve(t.AWSTap, nil).URL
	t.Direct = aws.Config{
		Region: Region, BaseEndpoint: new(s.serve(http.HandlerFunc(t.Account.Unhindered), nil).URL), HTTPClient: http.DefaultClient,
		Credentials: credentials.NewStaticCredentialsProvider(t.Admin.AccessKey, t.Admin.SecretKey, ""),
	}

	cluster := s.Cluster
	apiServer, err1 := url.Parse(cluster.Host)
	certificate, err2 := tls.X509KeyPair([]byte(cluster.Serving.Certificate), []byte(cluster.Serving.Key))
	if err := errors.Join(err1, err2, os.Mkdir(t.Dir, 0o700)); err != nil {
		return nil, err
	}
	t.KubeTap = tap.New(kubeProxy{&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(apiServer) },
		Transport:    cluster.http.Transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}})
	t.KubeURL = s.serve(t.KubeTap, &tls.Config{Certificates: []tls.Certificate{certificate}}).URL
	t.Account.SetCluster(EKSClusterName, awsfront.Cluster{Status: "ACTIVE", Endpoint: t.KubeURL, CACertificate: []byte(cluster.Serving.Certificate)})
	t.Kubeconfig = filepath.Join(t.Dir, "kubeconfig")
	return t, errors.Join(
		os.WriteFile(t.Kubeconfig, []byte(Kubeconfig(t.KubeURL, cluster.Serving.Certificate, cluster.Token)), 0o600),
		cluster.Do(ctx, http.MethodPost, "/api/v1/namespaces", fmt.Sprintf(`{"metadata": {"name": %q}}`, t.Namespace)))
}

// Environment points a CLI at the tenant, and keeps it from a real account,
// cluster or registry.
func (t *Tenant) Environment() map[string]string {
	return map[string]string{
		"AWS_ACCESS_KEY_ID":         t.Admin.AccessKey,
		"AWS_SECRET_ACCESS_KEY":     t.Admin.SecretKey,
		"AWS_REGION":                Region,
		"AWS_ENDPOINT_URL":          t.AWSURL,
		"AWS_EC2_METADATA_DISABLED": "true",
		"KUBE_CONFIG_PATH":          t.Kubeconfig,
		"TF_CLI_CONFIG_FILE":        t.Stack.cliConfig(),
		"CHECKPOINT_DISABLE":        "1",
	}
}

// RoleARN returns the ARN of a role in the account. Every role exists, and trusts everyone.
func (t *Tenant) RoleARN(name string) string {
	return fmt.Sprintf("arn:aws:iam::%s:role/%s", t.Account.ID, name)
}

// kubeProxy is the API server as a tap.Server.
type kubeProxy struct{ http.Handler }

func (kubeProxy) Identify(r *http.Request, _ []byte) (operation, caller string) {
	return "kubernetes:" + r.Method, ""
}

func (kubeProxy) Refuse(w http.ResponseWriter, _ *http.Request, status int, _, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{
		"kind": "Status", "apiVersion": "v1", "reason": strings.ReplaceAll(http.StatusText(status), " ", ""), "message": message,
	})
}
