package kube

import (
	"context"
	"time"
)

// TokenSpec says what a service account's token is for.
type TokenSpec struct {
	Audiences         []string     `json:"audiences,omitempty"`
	ExpirationSeconds *int64       `json:"expirationSeconds,omitempty"`
	BoundObject       *BoundObject `json:"boundObjectRef,omitempty"`
}

// BoundObject is an object whose deletion ends the token.
type BoundObject struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Name       string `json:"name,omitempty"`
	UID        string `json:"uid,omitempty"`
}

// TokenRequest is the API's object, with the server's defaults filled in.
type TokenRequest struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Spec       TokenSpec `json:"spec"`
	Status     struct {
		Token   string    `json:"token"`
		Expires time.Time `json:"expirationTimestamp"`
	} `json:"status,omitzero"`
}

func (t TokenRequest) isWhole() bool { return t.Status.Token != "" }

// RequestToken mints a token for a service account.
func (c *Client) RequestToken(ctx context.Context, namespace, account string, spec TokenSpec) (TokenRequest, error) {
	granted, err := exchange[TokenRequest](ctx, c, request{
		verb: "create", namespace: namespace, resource: "serviceaccounts", name: account, subresource: "token",
		body: toJSON(TokenRequest{APIVersion: "authentication.k8s.io/v1", Kind: "TokenRequest", Spec: spec}),
	})
	if err != nil {
		return TokenRequest{}, err
	}
	return *granted, nil
}
