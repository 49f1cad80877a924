//go:build acceptance

package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const (
	signingRequest  = "kubernetes_certificate_signing_request"
	signingRequests = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
)

// applicant wants a certificate. Its user and its request are named after the
// tenant's namespace, since requests are shared by the whole cluster.
type applicant struct {
	w                    *world
	key, request, signer string
	usages               []string
}

func (w *world) newApplicant() *applicant {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	request := must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: w.Namespace}}, key))
	return &applicant{
		w: w, signer: "kubernetes.io/kube-apiserver-client", usages: []string{"digital signature", "client auth"},
		key:     w.secret(string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))}))),
		request: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request})),
	}
}

// arguments returns the block as JSON. extra is members to add, each followed by a comma.
func (a *applicant) arguments(extra string) string {
	return fmt.Sprintf(`{%s "metadata": {"name": %q}, "spec": {"request": %q, "signer_name": %q, "usages": %s, "expiration_seconds": 3600}}`,
		extra, a.w.Namespace, a.request, a.signer, toJSON(a.usages))
}

func (a *applicant) issued(p *providertest.Provider, extra string) *x509.Certificate {
	a.w.Helper()
	block, _ := pem.Decode([]byte(a.w.open(p, signingRequest, "%s", a.arguments(extra)).Get("certificate")))
	certificate := must(x509.ParseCertificate(block.Bytes))
	equal(a.w, "the subject", certificate.Subject.CommonName, a.w.Namespace)
	return certificate
}

func (a *applicant) refused(p *providertest.Provider, extra string) output {
	a.w.Helper()
	return a.w.openFails(p, signingRequest, "%s", a.arguments(extra))
}

func (a *applicant) requestExists() bool {
	return !errors.Is(stack.Cluster.Do(a.w.Context(), http.MethodGet, signingRequests+"/"+a.w.Namespace, ""), sandbox.ErrNotFound)
}

// decide stands for an approver that acts just before the provider's next reading.
func (a *applicant) decide(verdict string) {
	a.w.KubeTap.Inject("kubernetes:GET", 1, func(x tap.Exchange) {
		must(stack.Cluster.Fetch(a.w.Context(), http.MethodPatch, signingRequests+"/"+a.w.Namespace+"/approval",
			fmt.Sprintf(`{"status": {"conditions": [{"type": %q, "status": "True", "reason": "Policy", "message": "decided by hand"}]}}`, verdict)))
		x.Pass()
	})
}

// limitedTo returns a provider whose user has only the given ClusterRole rules.
func (a *applicant) limitedTo(rules string) *providertest.Provider {
	w := a.w
	w.kube("POST", "/api/v1/NS/serviceaccounts", `{"metadata": {"name": "limited"}}`)
	w.kube("POST", "/apis/rbac.authorization.k8s.io/v1/clusterroles", `{"metadata": {"name": %q}, "rules": [%s]}`, w.Namespace, rules)
	w.kube("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", `{"metadata": {"name": %q}, "roleRef": {"kind": "ClusterRole", "name": %[1]q},
		"subjects": [{"kind": "ServiceAccount", "name": "limited", "namespace": %[1]q}]}`, w.Namespace)
	token := w.open(w.inProcess(""), "kubernetes_token_request", `{"metadata": {"name": "limited", "namespace": %q}}`, w.Namespace).Get("token")
	// The server learns of a new binding a moment after it is made.
	review := fmt.Sprintf(`{"spec": {"user": "system:serviceaccount:%s:limited",
		"resourceAttributes": {"group": "certificates.k8s.io", "resource": "certificatesigningrequests", "verb": "create"}}}`, w.Namespace)
	for !bytes.Contains(w.kube("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", "%s", review), []byte(`"allowed":true`)) {
		time.Sleep(50 * time.Millisecond)
	}
	return w.inProcess(fmt.Sprintf(`"kubernetes": [{"host": %q, "token": %q, "cluster_ca_certificate": %q}]`, w.KubeURL, w.secret(token), stack.Cluster.Serving.Certificate))
}

func TestSignedCertificateSignsInToTheCluster(t *testing.T) {
	onBoth(t, func(w *world) {
		a := w.newApplicant()
		w.kube("POST", "/apis/rbac.authorization.k8s.io/v1/NS/roles", `{"metadata": {"name": "writer"}, "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["*"]}]}`)
		w.kube("POST", "/apis/rbac.authorization.k8s.io/v1/NS/rolebindings",
			`{"metadata": {"name": "writer"}, "roleRef": {"kind": "Role", "name": "writer"}, "subjects": [{"kind": "User", "name": %q}]}`, w.Namespace)
		w.setEnv("TF_VAR_value", a.key)
		w.configure(`
			ephemeral "mayfly_kubernetes_certificate_signing_request" "it" {
			  metadata { name = var.namespace }
			  spec {
			    request     = %q
			    signer_name = %q
			  }
			}
			provider "mayfly" {
			  alias = "applicant"
			  kubernetes {
			    host                   = %q
			    cluster_ca_certificate = %q
			    client_certificate     = ephemeral.mayfly_kubernetes_certificate_signing_request.it.certificate
			    client_key             = var.value
			  }
			}
			resource "mayfly_kubernetes_secret" "it" {
			  provider = mayfly.applicant
			  metadata {
			    name      = "it"
			    namespace = var.namespace
			  }
			  data_wo = { a = "b" }
			}`, a.request, a.signer, stack.Cluster.Host, stack.Cluster.Serving.Certificate)
		w.apply()
		equal(w, "the Secret", w.kubeData("it"), data{"a": "b"})
		w.output(string(must(os.ReadFile(stack.Cluster.AuditLog)))).has(`"username":"` + w.Namespace + `"`)
		equal(w, "a request is left", a.requestExists(), false)
	})
}

func TestNoSigningRequestIsLeftBehind(t *testing.T) {
	t.Parallel()
	const (
		manual       = `"auto_approve": false,`
		mayRequest   = `{"apiGroups": ["certificates.k8s.io"], "resources": ["certificatesigningrequests"], "verbs": ["create", "get", "delete"]}`
		mayUpdate    = `, {"apiGroups": ["certificates.k8s.io"], "resources": ["certificatesigningrequests/approval"], "verbs": ["update"]}`
		mayUseSigner = `, {"apiGroups": ["certificates.k8s.io"], "resources": ["signers"], "resourceNames": ["kubernetes.io/kube-apiserver-client"], "verbs": ["approve"]}`
	)
	for name, test := range map[string]func(*world, *applicant){
		"with the least rights": func(w *world, a *applicant) {
			certificate := a.issued(a.limitedTo(mayRequest+mayUpdate+mayUseSigner), "")
			// The signer starts it five minutes early.
			equal(w, "its life", certificate.NotAfter.Sub(certificate.NotBefore), 65*time.Minute)
			equal(w, "its usage", certificate.KeyUsage, x509.KeyUsageDigitalSignature)
		},
		"without the right to update": func(_ *world, a *applicant) {
			a.refused(a.limitedTo(mayRequest), "").has(`verb "update" on "certificatesigningrequests/approval", in a ClusterRole`)
		},
		"without the right to the signer": func(_ *world, a *applicant) {
			a.refused(a.limitedTo(mayRequest+mayUpdate), "").has(`verb "approve" on "signers"`)
		},
		"approved by another": func(w *world, a *applicant) {
			a.decide("Approved")
			a.issued(w.inProcess(""), manual)
			equal(w, "approvals by the provider", len(w.KubeTap.Calls("kubernetes:PUT")), 0)
		},
		"denied": func(w *world, a *applicant) {
			a.decide("Denied")
			a.refused(w.inProcess(""), manual).has("marked Denied", "decided by hand")
		},
		"refused by the signer": func(w *world, a *applicant) {
			a.usages = []string{"server auth"}
			a.refused(w.inProcess(""), "").has("marked Failed", "invalid usage")
		},
		"never approved": func(w *world, a *applicant) {
			a.refused(w.inProcess(`"timeout": "12s"`), manual).has("timeout of 12s", "Nobody has approved")
		},
		"no such signer": func(w *world, a *applicant) {
			a.signer = "shop.example/absent"
			a.refused(w.inProcess(`"timeout": "12s"`), "").has("timeout of 12s", "no signer has issued", "EKS signs no client certificates")
		},
		"every write's first reply is lost": func(w *world, a *applicant) {
			for _, method := range []string{"POST", "PUT", "DELETE"} {
				w.KubeTap.Inject("kubernetes:"+method, 1, tap.Unheard(tap.Reset))
			}
			a.issued(w.inProcess(""), "")
		},
		"made, but the reply is broken": func(w *world, a *applicant) {
			w.KubeTap.Inject("kubernetes:POST", 1, tap.Garble)
			a.refused(w.inProcess(""), "").has("malformed")
		},
		"interrupted": func(w *world, a *applicant) {
			p := w.inProcess(`"timeout": "1h"`)
			w.KubeTap.Inject("kubernetes:GET", 1, func(x tap.Exchange) {
				must(p.Server.StopProvider(w.Context(), &tfprotov6.StopProviderRequest{}))
				tap.Silence(x)
			})
			a.refused(p, manual).has("interrupted")
		},
		"a private key in the request": func(w *world, a *applicant) {
			for _, a.request = range []string{a.key, a.request + a.key} {
				a.refused(w.inProcess(""), "").has("no private key")
			}
			equal(w, "calls", len(w.KubeTap.Calls("")), 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := alone(t)
			a := w.newApplicant()
			test(w, a)
			equal(w, "a request is left", a.requestExists(), false)
		})
	}
}

func TestSigningRequestThatCannotBeDeletedIsReportedAndThenLeftAlone(t *testing.T) {
	w := alone(t)
	a, p := w.newApplicant(), w.inProcess("")
	w.KubeTap.Inject("kubernetes:DELETE", 1, tap.Deny)
	a.refused(p, "").has("could not be deleted", `verb "delete"`, "kubectl delete csr "+w.Namespace)

	w.KubeTap.Forget()
	a.refused(p, "").has("already exists", "kubectl delete csr "+w.Namespace)
	equal(w, "changes to another run's request", len(w.KubeTap.Calls("kubernetes:PUT"))+len(w.KubeTap.Calls("kubernetes:DELETE")), 0)
	equal(w, "it is still there", a.requestExists(), true)
}
