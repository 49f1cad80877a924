package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Cluster is a kube-apiserver with no nodes.
type Cluster struct {
	Host    string
	Serving KeyPair // its certificate is also the authority
	// Both sign in as an administrator.
	Token  string
	Client KeyPair
	// AuditLog records who created each Secret and ConfigMap.
	AuditLog string

	http *http.Client
}

const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
  "rules": [{"level": "Metadata", "verbs": ["create"], "resources": [{"resources": ["secrets", "configmaps"]}]}]}`

func (s *Stack) startCluster(ctx context.Context) error {
	etcdPort, err1 := freePort()
	peerPort, err2 := freePort()
	port, err3 := freePort()
	serving, err4 := SelfSigned("kubernetes")
	client, err5 := SelfSigned("certificate-admin", "system:masters")
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	authority := x509.NewCertPool()
	authority.AppendCertsFromPEM([]byte(serving.Certificate))
	c := &Cluster{
		Host: "https://127.0.0.1:" + port, Serving: serving, Client: client, Token: rand.Text(), AuditLog: filepath.Join(s.Dir, "audit.log"),
		http: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authority}, MaxIdleConnsPerHost: 64}},
	}
	s.Cluster = c

	for name, content := range map[string]string{
		"serving.crt": serving.Certificate, "serving.key": serving.Key, "client-ca.crt": client.Certificate,
		"tokens.csv": c.Token + ",admin,admin,system:masters\n", "audit.json": auditPolicy,
		"webhook.kubeconfig": Kubeconfig(s.serve(http.HandlerFunc(reviewToken), nil).URL, "", ""),
		"admin.kubeconfig":   Kubeconfig(c.Host, serving.Certificate, c.Token),
	} {
		if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}

	etcdURL, peerURL := "http://127.0.0.1:"+etcdPort, "http://127.0.0.1:"+peerPort
	etcd, err := s.start("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	if err != nil {
		return err
	}
	if err := etcd.await(ctx, func() bool { return answers(ctx, http.DefaultClient, etcdURL+"/version") }); err != nil {
		return err
	}
	apiServer, err := s.start("kube-apiserver", "--etcd-servers="+etcdURL, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--secure-port="+port, "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24", "--cert-dir=certs",
		"--tls-cert-file=serving.crt", "--tls-private-key-file=serving.key", "--client-ca-file=client-ca.crt",
		"--service-account-key-file=serving.key", "--service-account-signing-key-file=serving.key", "--service-account-issuer="+c.Host,
		"--authorization-mode=RBAC", "--token-auth-file=tokens.csv", "--audit-policy-file=audit.json", "--audit-log-path="+c.AuditLog,
		"--authentication-token-webhook-config-file=webhook.kubeconfig", "--authentication-token-webhook-version=v1",
		"--authentication-token-webhook-cache-ttl=0s")
	if err != nil {
		return err
	}
	if err := apiServer.await(ctx, func() bool {
		return answers(ctx, c.http, c.Host+"/readyz") && c.Do(ctx, http.MethodGet, "/api/v1/namespaces/default", "") == nil
	}); err != nil {
		return err
	}
	_, err = s.start("kube-controller-manager", "--kubeconfig=admin.kubeconfig", "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount-token-controller", "--service-account-private-key-file=serving.key", "--root-ca-file=serving.crt")
	return err
}

// Kubeconfig returns one that signs in with a token.
func Kubeconfig(host, authority, token string) string {
	text, _ := clientcmd.Write(clientcmdapi.Config{ // Fixed fields cannot fail.
		Clusters:       map[string]*clientcmdapi.Cluster{"sandbox": {Server: host, CertificateAuthorityData: []byte(authority)}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"sandbox": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"sandbox": {Cluster: "sandbox", AuthInfo: "sandbox"}},
		CurrentContext: "sandbox",
	})
	return string(text)
}

// ErrNotFound is the answer for an object that the cluster does not have.
var ErrNotFound = errors.New("not found")

// Fetch makes a request as an administrator. A PATCH is a merge patch.
func (c *Cluster) Fetch(ctx context.Context, method, path, body string) ([]byte, error) {
	header := http.Header{"Authorization": {"Bearer " + c.Token}, "Content-Type": {"application/json"}}
	if method == http.MethodPatch {
		header.Set("Content-Type", "application/merge-patch+json")
	}
	status, reply, err := send(ctx, c.http, method, c.Host+path, header, body)
	if status == http.StatusNotFound {
		err = ErrNotFound
	} else if err == nil && status >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s", method, path, reply)
	}
	return reply, err
}

// Do is Fetch for a request whose reply is of no interest.
func (c *Cluster) Do(ctx context.Context, method, path, body string) error {
	_, err := c.Fetch(ctx, method, path, body)
	return err
}
