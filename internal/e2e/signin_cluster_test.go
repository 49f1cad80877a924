//go:build acceptance

package e2e

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/kube"
)

// It sets variables, so it cannot run beside other tests.
func TestInClusterSignsInAsThePodsServiceAccount(t *testing.T) {
	w := newWorld(t, "")
	value := w.marker()
	w.putKubeData("it", data{"key": value})
	w.kube("POST", "/api/v1/NS/serviceaccounts", `{"metadata": {"name": "pod"}}`)
	token := w.open(w.inProcess(""), "kubernetes_token_request", `{"metadata": {"name": "pod", "namespace": %q}}`, w.Namespace).Get("token")

	server, folder := must(url.Parse(stack.Cluster.Host)), t.TempDir()
	t.Setenv("KUBERNETES_SERVICE_HOST", server.Hostname())
	t.Setenv("KUBERNETES_SERVICE_PORT", server.Port())
	t.Setenv("KUBE_TOKEN", stack.Cluster.Token)
	read := func() (*kube.Secret, error) {
		policy := call.Policy{Timeout: time.Minute, Log: func(context.Context, call.Attempt) {}}
		client, err := kube.Connect(t.Context(), kube.Settings{InCluster: true, PodFolder: folder}.WithEnvironment(), policy)
		if err != nil {
			return nil, err
		}
		return client.GetSecret(t.Context(), w.Namespace, "it")
	}
	refused := func(want string) {
		_, err := read()
		w.refusal(err).has(want)
	}

	refused("this is not a pod")
	w.ok(os.WriteFile(filepath.Join(folder, "token"), []byte(w.secret(token)), 0o600))
	refused("ca.crt")
	w.ok(os.WriteFile(filepath.Join(folder, "ca.crt"), []byte(stack.Cluster.Serving.Certificate), 0o600))
	refused(`User "system:serviceaccount:` + w.Namespace + `:pod" cannot get`)

	w.kube("POST", "/apis/rbac.authorization.k8s.io/v1/NS/roles", `{"metadata": {"name": "pod"}, "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}]}`)
	w.kube("POST", "/apis/rbac.authorization.k8s.io/v1/NS/rolebindings", `{"metadata": {"name": "pod"},
		"roleRef": {"kind": "Role", "name": "pod"}, "subjects": [{"kind": "ServiceAccount", "name": "pod"}]}`)
	secret, err := call.Until(t.Context(), call.Lag, read, func(_ *kube.Secret, err error) bool { return err == nil })
	w.ok(err)
	equal(w, "the value", string(secret.Data["key"]), value)
}

func TestKubeconfigKeptInASecretReachesTheCluster(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("KUBE_CONFIG_PATH")
		w.putSecret("kubeconfig", string(must(os.ReadFile(w.Kubeconfig))))
		const config = `
			provider "mayfly" { alias = "aws" }
			ephemeral "mayfly_secretsmanager_secret_version" "kubeconfig" {
			  provider  = mayfly.aws
			  secret_id = "kubeconfig"
			}
			provider "mayfly" {
			  kubernetes { %s = ephemeral.mayfly_secretsmanager_secret_version.kubeconfig.secret_string }
			}
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    name      = "it"
			    namespace = var.namespace
			  }
			  data_wo = { key = var.value }
			}`
		value := w.setValue()
		w.configure(config, "config_path")
		w.applyFails().has("A kubeconfig's text belongs in `config_raw`")
		w.configure(config, "config_raw")
		w.apply()
		equal(w, "the Secret", w.kubeData("it"), data{"key": value})
	})
}

func TestAccessEntryThatIsSlowToWorkIsWaitedFor(t *testing.T) {
	w := alone(t)
	value := w.marker()
	w.putKubeData("it", data{"key": value})
	w.grant("newcomer", "get")
	p := w.inProcess(fmt.Sprintf(`"kubernetes": [{"eks": [{"name": "sandbox", "role_arn": %q}]}]`, w.RoleARN("newcomer")))
	stack.Cluster.DelayAccess(w.RoleARN("newcomer"), 3*time.Second)
	equal(w, "the value", w.open(p, "kubernetes_secret", `{"name": "it", "namespace": %q}`, w.Namespace).Get("data", "key"), value)
}

func TestSandboxSignsAnApprovedCertificateRequest(t *testing.T) {
	w := alone(t)
	_, key, err := ed25519.GenerateKey(nil)
	w.ok(err)
	request := must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: "newcomer"}}, key))
	const requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
	w.kube("POST", requests, `{"metadata": {"name": %q}, "spec": {"signerName": "kubernetes.io/kube-apiserver-client", "usages": ["client auth"], "request": %s}}`,
		w.Namespace, toJSON(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request})))
	w.kube("PATCH", requests+"/"+w.Namespace+"/approval", `{"status": {"conditions": [{"type": "Approved", "status": "True"}]}}`)

	issued, err := call.Until(w.Context(), time.Minute, func() ([]byte, error) {
		var signed struct{ Status struct{ Certificate []byte } }
		err := json.Unmarshal(w.kube("GET", requests+"/"+w.Namespace, ""), &signed)
		return signed.Status.Certificate, err
	}, func(issued []byte, err error) bool { return issued != nil || err != nil })
	w.ok(err)
	parse := func(text []byte) *x509.Certificate {
		block, _ := pem.Decode(text)
		differs(w, "the certificate", block, nil)
		return must(x509.ParseCertificate(block.Bytes))
	}
	w.ok(parse(issued).CheckSignatureFrom(parse([]byte(stack.Cluster.Signer.Certificate))))
}
