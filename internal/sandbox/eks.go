package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path"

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

// reviewToken is the API server's token webhook, as on EKS. A role's members
// are in the RBAC group of the role's name.
func reviewToken(w http.ResponseWriter, r *http.Request) {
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
	if identity, err := verifier.Verify(review.Spec.Token); err == nil {
		group := path.Base(identity.CanonicalARN)
		if group == AdminUser {
			group = "system:masters"
		}
		review.Status.Authenticated, review.Status.User = true, user{identity.CanonicalARN, []string{group}}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}
