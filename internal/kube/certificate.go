package kube

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

const (
	certificatesGroup = "certificates.k8s.io/v1"
	signingResource   = "certificatesigningrequests"
	signingKind       = "CertificateSigningRequest"
	// markAnnotation holds a random string. It tells our request from another
	// of the same name, even when the reply to the create was lost.
	markAnnotation = "mayfly.terraform.local/request"
	longestCleanUp = 10 * time.Second
)

// CertificateSpec says which certificate is wanted, and from whom.
type CertificateSpec struct {
	Request           []byte   `json:"request"` // PEM
	SignerName        string   `json:"signerName"`
	ExpirationSeconds *int32   `json:"expirationSeconds,omitempty"`
	Usages            []string `json:"usages"`
}

// signingRequest is the API's object.
type signingRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   CertificateSpec `json:"spec"`
	Status struct {
		Conditions  []signingCondition `json:"conditions,omitempty"`
		Certificate []byte             `json:"certificate,omitempty"`
	} `json:"status"`
}

func (r signingRequest) isWhole() bool { return r.Kind == signingKind && r.UID != "" }

type signingCondition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

func (r signingRequest) condition(kind string) *signingCondition {
	for _, condition := range r.Status.Conditions {
		if condition.Type == kind && condition.Status == "True" {
			return &condition
		}
	}
	return nil
}

// signing is one attempt to get a certificate.
type signing struct {
	client     *Client
	name, mark string
	timeout    time.Duration
	live       *signingRequest // our request as last seen; nil until it is known to exist
}

// IssueCertificate makes a signing request, approves it if asked to, and waits
// for the signer. It then deletes the request, whatever the outcome. All of
// that happens within one timeout.
func (c *Client) IssueCertificate(ctx context.Context, name string, spec CertificateSpec, approve bool) ([]byte, error) {
	ctx = redact.With(ctx, spec.Request)
	bounded, timeout, cancel := c.policy.Bound(ctx)
	defer cancel()
	cleanUpTime := min(timeout/4, longestCleanUp)
	bounded, cancelWork := context.WithTimeout(bounded, timeout-cleanUpTime)
	defer cancelWork()

	s := &signing{client: c, name: name, mark: rand.Text(), timeout: timeout}
	err := s.create(bounded, spec)
	if err == nil {
		err = s.await(bounded, approve)
	}
	// If the create failed and so does this, there is most likely nothing to delete.
	if leftErr := s.cleanUp(ctx, cleanUpTime); leftErr != nil && s.live != nil {
		return nil, s.leftBehind(err, leftErr)
	}
	if err != nil {
		return nil, err
	}
	return s.live.Status.Certificate, nil
}

func (s *signing) create(ctx context.Context, spec CertificateSpec) error {
	live, err := s.exchange(ctx, request{verb: "create", body: toJSON(signingRequest{
		TypeMeta:   metav1.TypeMeta{APIVersion: certificatesGroup, Kind: signingKind},
		ObjectMeta: metav1.ObjectMeta{Name: s.name, Annotations: map[string]string{markAnnotation: s.mark}},
		Spec:       spec,
	})})
	if fault.HasCode(err, CodeAlreadyExists) {
		if live, err = s.find(ctx); err == nil && live == nil {
			return s.fail(ctx, "A signing request of this name already exists, and this run did not make it.",
				"Choose another name, or wait for the run that is using it. If a killed run left it behind, remove it: "+s.deleteCommand())
		}
	}
	s.live = live
	return err
}

// await returns nil once s.live holds the certificate.
func (s *signing) await(ctx context.Context, approve bool) error {
	for polls := 1; len(s.live.Status.Certificate) == 0; polls++ {
		for _, kind := range []string{"Denied", "Failed"} {
			if refusal := s.live.condition(kind); refusal != nil {
				reason := redact.Clean(ctx, strings.Trim(refusal.Reason+": "+refusal.Message, ":. "))
				return s.fail(ctx, fmt.Sprintf("The request is marked %s: %s.", kind, reason),
					"Check that the request's subject, `usages` and `expiration_seconds` are ones that the signer and its approver allow.")
			}
		}
		if approve && s.live.condition("Approved") == nil {
			// After a conflict, the next reading shows what is left to do.
			if err := s.approve(ctx); err != nil && !fault.HasCode(err, CodeConflict) {
				return err
			}
		}
		call.Sleep(ctx, min(call.Backoff(polls), time.Second))
		switch live, err := s.find(ctx); {
		case err != nil && ctx.Err() != nil:
			return s.client.Fail(ctx, fault.Ended(ctx, s.timeout, s.pending()))
		case err != nil:
			return err
		case live == nil:
			return s.fail(ctx, "The request was deleted before a certificate was issued.", "Find out what deleted it, then try again.")
		default:
			s.live = live
		}
	}
	return nil
}

func (s *signing) approve(ctx context.Context) error {
	approved := *s.live
	approved.Status.Conditions = append(approved.Status.Conditions, signingCondition{
		Type: "Approved", Status: "True", Reason: "TerraformAutoApprove", Message: "Approved by the Mayfly provider, because auto_approve is on.",
	})
	live, err := s.exchange(ctx, request{verb: "update", name: s.name, subresource: "approval", body: toJSON(approved)})
	if err == nil {
		s.live = live
	} else if failure := fault.From(err); strings.Contains(failure.Cause, "not permitted to approve") {
		failure.Fix = fmt.Sprintf(`Grant this user the RBAC verb "approve" on "signers" for %q, `, s.live.Spec.SignerName) +
			"or set auto_approve to false and have it approved elsewhere."
		return failure
	}
	return err
}

// pending says what the request is still waiting for.
func (s *signing) pending() *fault.Error {
	if s.live.condition("Approved") == nil {
		return &fault.Error{
			Cause: "Nobody has approved the request.",
			Fix: "Turn on `auto_approve`, or raise the provider's `timeout` and approve it while the run waits: " +
				"kubectl certificate approve " + s.name,
		}
	}
	return &fault.Error{
		Cause: "The request is approved, but no signer has issued the certificate.",
		Fix: "Check that this cluster runs the signer that `signer_name` names, or raise the provider's `timeout`. " +
			"EKS signs no client certificates: there, use mayfly_eks_cluster_connection or mayfly_kubernetes_token_request.",
	}
}

// cleanUp deletes our request, if there is one, even after an interrupt.
func (s *signing) cleanUp(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(call.WithTimeout(call.Uninterrupted(ctx), limit), limit)
	defer cancel()

	if s.live == nil {
		// A create that seemed to fail may have been carried out.
		var err error
		if s.live, err = s.find(ctx); s.live == nil {
			return err
		}
	}
	body := toJSON(metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &s.live.UID}})
	_, err := s.client.do(ctx, request{verb: "delete", group: certificatesGroup, resource: signingResource, name: s.name, body: body})
	// A conflict means that ours has gone, and another has taken its name.
	if fault.Is(err, fault.NotFound) || fault.HasCode(err, CodeConflict) {
		return nil
	}
	return err
}

// leftBehind adds a failed clean-up to the failure before it, if there was one.
func (s *signing) leftBehind(earlier, err error) error {
	failure := fault.From(err)
	failure.Cause = "The signing request could not be deleted, and its name cannot be used until it is. " + failure.Cause
	failure.Fix += " Remove the request: " + s.deleteCommand()
	if earlier != nil {
		failure.Cause = fault.From(earlier).Detail() + "\n\n" + failure.Cause
	}
	return failure
}

// find reads our request. It returns nil if the name is free or is another's.
func (s *signing) find(ctx context.Context) (*signingRequest, error) {
	live, err := s.exchange(ctx, request{verb: "get", name: s.name})
	if fault.Is(err, fault.NotFound) || (err == nil && live.Annotations[markAnnotation] != s.mark) {
		return nil, nil
	}
	return live, err
}

// exchange makes a request whose reply is the object.
func (s *signing) exchange(ctx context.Context, r request) (*signingRequest, error) {
	r.group, r.resource = certificatesGroup, signingResource
	return exchange[signingRequest](ctx, s.client, r)
}

func (s *signing) fail(ctx context.Context, cause, fix string) error {
	return s.client.Fail(ctx, &fault.Error{Cause: cause, Fix: fix})
}

func (s *signing) deleteCommand() string {
	return "kubectl delete csr " + s.name
}
