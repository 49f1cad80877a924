package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path"
	"sync"
	"time"

	"sigs.k8s.io/aws-iam-authenticator/pkg/token"
)

// EKSClusterName is the name under which every account's EKS knows the cluster.
const EKSClusterName = "sandbox"

// AdminUser is the IAM user that each account starts with. Like the creator of
// an EKS cluster, it administers it.
const AdminUser = "admin"

// confineDefaultTransport matters because aws-iam-authenticator's verifier
// calls STS through the default transport. Its HTTPS goes to the stand-in.
func (s *Stack) confineDefaultTransport() {
	standIn := s.serve(s.Keys, nil).Listener.Addr().String()
	var dialer net.Dialer
	http.DefaultTransport = &http.Transport{
		DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, network, standIn)
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if host, _, _ := net.SplitHostPort(address); !net.ParseIP(host).IsLoopback() {
				return nil, fmt.Errorf("the sandbox does not dial %s", address)
			}
			return dialer.DialContext(ctx, network, address)
		},
	}
}

var verifier = token.NewVerifier(EKSClusterName, "aws", Region)

// accessEntries is what EKS knows of the identities that may sign in. Any may,
// unless its entry is delayed.
type accessEntries struct {
	worksFrom sync.Map // a time, by the identity's ARN
	refused   sync.Map // tokens, whose refusal the API server would cache
}

// DelayAccess makes an IAM identity's access entry work only after a pause, as
// a new one does. A token that is refused meanwhile stays refused.
func (c *Cluster) DelayAccess(identityARN string, pause time.Duration) {
	c.access.worksFrom.Store(identityARN, time.Now().Add(pause))
}

func (a *accessEntries) admits(identityARN, bearer string) bool {
	stored, _ := a.worksFrom.Load(identityARN)
	if from, delayed := stored.(time.Time); delayed && time.Now().Before(from) {
		a.refused.Store(bearer, true)
	}
	_, refused := a.refused.Load(bearer)
	return !refused
}

// reviewToken is the API server's token webhook, as on EKS. A role's members
// are in the RBAC group of the role's name.
func (a *accessEntries) reviewToken(w http.ResponseWriter, r *http.Request) {
	type user struct {
		Name   string   `json:"username"`
		Groups []string `json:"groups"`
	}
	var review struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Spec       struct {
			Token string `json:"token"`
		} `json:"spec"`
		Status struct {
			Authenticated bool `json:"authenticated"`
			User          user `json:"user"`
		} `json:"status"`
	}
	if json.NewDecoder(r.Body).Decode(&review) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if identity, err := verifier.Verify(review.Spec.Token); err == nil && a.admits(identity.CanonicalARN, review.Spec.Token) {
		group := path.Base(identity.CanonicalARN)
		if group == AdminUser {
			group = "system:masters"
		}
		review.Status.Authenticated, review.Status.User = true, user{identity.CanonicalARN, []string{group}}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}
