package kube

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/redact"
)

// Secret is the API's object. It is declared here because k8s.io/api would
// link the whole core group into the binary.
type Secret struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Type      string            `json:"type,omitempty"`
	Immutable bool              `json:"immutable,omitempty"`
	Data      map[string][]byte `json:"data,omitempty"`
}

func (s Secret) isWhole() bool { return s.Kind == "Secret" && s.UID != "" }

// Patch is a JSON merge patch: it touches only what it names, so it cannot
// lose another writer's change. A nil entry removes its key.
type Patch struct {
	Metadata  PatchMetadata     `json:"metadata"`
	Immutable bool              `json:"immutable,omitempty"`
	Data      map[string][]byte `json:"data,omitempty"`
}

// PatchMetadata is the metadata of a Patch. UID and ResourceVersion are
// preconditions.
type PatchMetadata struct {
	UID             string             `json:"uid,omitempty"`
	ResourceVersion string             `json:"resourceVersion,omitempty"`
	Labels          map[string]*string `json:"labels,omitempty"`
	Annotations     map[string]*string `json:"annotations,omitempty"`
}

// Empty reports whether the patch would change nothing.
func (p Patch) Empty() bool {
	return !p.Immutable && len(p.Data)+len(p.Metadata.Labels)+len(p.Metadata.Annotations) == 0
}

// GetSecret reads a Secret.
func (c *Client) GetSecret(ctx context.Context, namespace, name string) (*Secret, error) {
	return exchange[Secret](ctx, c, request{verb: "get", namespace: namespace, resource: "secrets", name: name})
}

// CreateSecret fails with CodeAlreadyExists if the name is taken.
func (c *Client) CreateSecret(ctx context.Context, secret Secret) (*Secret, error) {
	secret.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}
	return exchange[Secret](hiding(ctx, secret.Data), c,
		request{verb: "create", namespace: secret.Namespace, resource: "secrets", body: toJSON(secret)})
}

// PatchSecret changes the very object that was read, and no later one of the same name.
func (c *Client) PatchSecret(ctx context.Context, live *Secret, patch Patch) (*Secret, error) {
	patch.Metadata.UID = string(live.UID)
	// A refused patch can be quoted merged with the live object.
	return exchange[Secret](hiding(hiding(ctx, live.Data), patch.Data), c,
		request{verb: "patch", namespace: live.Namespace, resource: "secrets", name: live.Name, body: toJSON(patch)})
}

// DeleteSecret fails with CodeConflict if the Secret has changed since it was read.
func (c *Client) DeleteSecret(ctx context.Context, live *Secret) error {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &live.UID, ResourceVersion: &live.ResourceVersion}}
	_, err := exchange[deletion](hiding(ctx, live.Data), c,
		request{verb: "delete", namespace: live.Namespace, resource: "secrets", name: live.Name, body: toJSON(options)})
	return err
}

func hiding(ctx context.Context, data map[string][]byte) context.Context {
	return redact.With(ctx, slices.Collect(maps.Values(data))...)
}
