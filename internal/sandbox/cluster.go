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
	"os/exec"
	"path/filepath"
	"time"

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
	// Signer signs the certificate requests that are approved. The cluster
	// accepts its client certificates.
	Signer KeyPair
	// AuditLog records who created each Secret and ConfigMap.
	AuditLog string

	http   *http.Client
	access accessEntries
}

const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
  "rules": [{"level": "Metadata", "verbs": ["create"], "resources": [{"resources": ["secrets", "configmaps"]}]}]}`

func (s *Stack) startCluster(ctx context.Context) error {
	serving, err1 := SelfSigned("kubernetes")
	client, err2 := SelfSigned("certificate-admin", "system:masters")
	signer, err3 := SelfSigned("signer")
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	authority := x509.NewCertPool()
	authority.AppendCertsFromPEM([]byte(serving.Certificate))
	c := &Cluster{
		Serving: serving, Client: client, Signer: signer, Token: rand.Text(), AuditLog: filepath.Join(s.Dir, "audit.log"),
		http: &http.Client{Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: authority}, MaxIdleConnsPerHost: 64,
			// Closing first keeps a write from being sent on a connection that the server is closing as idle.
			IdleConnTimeout: 20 * time.Second,
		}},
	}
	s.Cluster = c

	for name, content := range map[string]string{
		"serving.crt": serving.Certificate, "serving.key": serving.Key,
		"signer.crt": signer.Certificate, "signer.key": signer.Key,
		"client-ca.crt": client.Certificate + signer.Certificate,
		"tokens.csv":    c.Token + ",admin,admin,system:masters\n", "audit.json": auditPolicy,
		"webhook.kubeconfig": Kubeconfig(s.serve(http.HandlerFunc(c.access.reviewToken), nil).URL, "", ""),
	} {
		if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	if err := s.startAPIServer(ctx); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.Dir, "admin.kubeconfig"), []byte(Kubeconfig(c.Host, serving.Certificate, c.Token)), 0o600); err != nil {
		return err
	}
	_, err := s.start(s.Command("kube-controller-manager", "--kubeconfig=admin.kubeconfig", "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount-token-controller,certificatesigningrequest-signing-controller",
		"--service-account-private-key-file=serving.key", "--root-ca-file=serving.crt",
		"--cluster-signing-cert-file=signer.crt", "--cluster-signing-key-file=signer.key"))
	return err
}

func (s *Stack) startAPIServer(ctx context.Context) error {
	etcdPorts, err := s.StartServer(ctx, Server{Ports: 2, Listening: "ready to serve client requests", Command: func(ports []string) *exec.Cmd {
		clients, peers := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
		return s.Command("etcd", "--data-dir=etcd-"+ports[0], "--unsafe-no-fsync", "--listen-client-urls="+clients, "--advertise-client-urls="+clients,
			"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	}})
	if err != nil {
		return err
	}
	c := s.Cluster
	_, err = s.StartServer(ctx, Server{
		Ports: 1, Listening: "Serving securely on",
		Command: func(ports []string) *exec.Cmd {
			c.Host = "https://127.0.0.1:" + ports[0]
			return s.Command("kube-apiserver", "--etcd-servers=http://127.0.0.1:"+etcdPorts[0], "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
				"--secure-port="+ports[0], "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24", "--cert-dir=certs",
				"--tls-cert-file=serving.crt", "--tls-private-key-file=serving.key", "--client-ca-file=client-ca.crt",
				"--service-account-key-file=serving.key", "--service-account-signing-key-file=serving.key", "--service-account-issuer="+c.Host,
				"--authorization-mode=RBAC", "--token-auth-file=tokens.csv", "--audit-policy-file=audit.json", "--audit-log-path="+c.AuditLog,
				"--authentication-token-webhook-config-file=webhook.kubeconfig", "--authentication-token-webhook-version=v1",
				"--authentication-token-webhook-cache-ttl=0s")
		},
		Ready: func(ctx context.Context) bool {
			return answers(ctx, c.http, c.Host+"/readyz") && c.Do(ctx, http.MethodGet, "/api/v1/namespaces/default", "") == nil
		},
	})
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
