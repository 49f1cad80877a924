// Package kubesecret holds the two stores that write to a Kubernetes Secret: one
// owns a whole Secret, and the other some keys of one.
package kubesecret

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sink"
)

// The provider's annotations hold random text, times and key names, and say nothing of a value.
const (
	annotationPrefix   = "mayfly.terraform.local/"
	ownerAnnotation    = annotationPrefix + "owner"
	guestAnnotation    = annotationPrefix + "guest"
	revisionAnnotation = annotationPrefix + "revision"
	// Each resource that owns some keys has one annotation: this prefix and its mark.
	claimPrefix = annotationPrefix + "data-"
)

// claim is the value of such an annotation, written as "revision:key,key".
type claim struct {
	revision string
	keys     []string
}

func (c claim) String() string {
	return c.revision + ":" + strings.Join(c.keys, ",")
}

// claimsOn returns the Secret's claims, by mark.
func claimsOn(live *kube.Secret) map[string]claim {
	claims := map[string]claim{}
	for name, value := range live.Annotations {
		if mark, ok := strings.CutPrefix(name, claimPrefix); ok {
			revision, keys, _ := strings.Cut(value, ":")
			claims[mark] = claim{revision, strings.FieldsFunc(keys, func(r rune) bool { return r == ',' })}
		}
	}
	return claims
}

// takes reports whether a write takes a key from any other resource, which it does by setting or
// newly declaring it. A guest and its host share a key until one of them writes it.
func takes(own sink.Private, change sink.Change, key string) bool {
	_, written := change.Values[key]
	newlyDeclared := change.TakeOver || !slices.Contains(own.Keys, key)
	return slices.Contains(change.Keys, key) && (written || (newlyDeclared && !own.Guest))
}

// takeKeys adds to a patch what takes keys out of other resources' claims, so that their destroy leaves those keys.
func takeKeys(patch *kube.Patch, live *kube.Secret, own sink.Private, change sink.Change) {
	for mark, theirs := range claimsOn(live) {
		left := slices.DeleteFunc(slices.Clone(theirs.keys), func(key string) bool { return takes(own, change, key) })
		switch {
		case mark == own.Mark || len(left) == len(theirs.keys):
		case len(left) == 0:
			patch.Metadata.Annotations[claimPrefix+mark] = nil
		default:
			patch.Metadata.Annotations[claimPrefix+mark] = new(claim{theirs.revision, left}.String())
		}
	}
}

// secret is what both stores do with a live Secret.
type secret struct {
	*kube.Client

	namespace, name string
	read            sink.Once[*kube.Secret]
}

func open(ctx context.Context, provider *clients.Clients, at location) (secret, error) {
	cluster, err := provider.Kube(ctx)
	return secret{Client: cluster, namespace: at.Namespace.ValueString(), name: at.Name.ValueString()}, err
}

// lookUp finds the Secret of an import ID.
func lookUp(ctx context.Context, provider *clients.Clients, importID string) (at location, live *kube.Secret, err error) {
	namespace, name, _ := strings.Cut(importID, "/")
	if !check.IsObjectName(namespace) || !check.IsObjectName(name) {
		return at, nil, call.Fail(ctx, "", &fault.Error{Cause: "That is not a Secret's ID.", Fix: "Give it as namespace/name."})
	}
	at = location{Name: types.StringValue(name), Namespace: types.StringValue(namespace)}
	s, err := open(ctx, provider, at)
	if err == nil {
		live, err = s.get(ctx)
	}
	return at, live, err
}

func (s *secret) get(ctx context.Context) (*kube.Secret, error) {
	return s.read.Get(func() (*kube.Secret, error) { return s.GetSecret(ctx, s.namespace, s.name) })
}

func (s *secret) Values(ctx context.Context) (sink.Values, error) {
	live, err := s.get(ctx)
	if err != nil {
		return nil, err
	}
	return live.Data, nil
}

// Marks gives only the claims on keys. A whole Secret's sink adds the rest.
func (s *secret) Marks(ctx context.Context) (sink.Marks, error) {
	live, err := s.get(ctx)
	if err != nil {
		return sink.Marks{}, err
	}
	marks := sink.Marks{Keys: map[string][]string{}}
	for mark, theirs := range claimsOn(live) {
		marks.Keys[mark] = theirs.keys
	}
	return marks, nil
}

// Date is the Secret's creation unless the revision says otherwise, since Kubernetes does not say when a key changed.
func (s *secret) Date(ctx context.Context, revision string) (time.Time, error) {
	if written, dated := dateOf(revision); dated {
		return written, nil
	}
	live, err := s.get(ctx)
	if err != nil {
		return time.Time{}, err
	}
	return live.CreationTimestamp.Time, nil
}

// removals leaves out, with a warning, the keys that the cluster would never let go.
func removals(live *kube.Secret, keys []string, diags *diag.Diagnostics) sink.Values {
	removed, left := sink.Values{}, maps.Clone(live.Data)
	var stuck []string
	for _, key := range keys {
		if _, present := left[key]; present && (live.Immutable || kube.NeedsKey(live.Type, left, key)) {
			stuck = append(stuck, key)
		} else if present {
			removed[key] = nil
			delete(left, key)
		}
	}
	if len(stuck) > 0 {
		why := "its type, " + live.Type + ", requires that"
		if live.Immutable {
			why = "it is immutable"
		}
		diags.AddWarning(fmt.Sprintf("Secret %q keeps %s", live.Namespace+"/"+live.Name, sink.ListKeys(stuck)),
			"The resource is destroyed, but the Secret keeps the value because "+why+".\n\nTo be rid of the value, write another over it or delete the Secret.")
	}
	return removed
}

// patch fails with sink.CodeRaced if the Secret has changed since it was read,
// because what to write was decided from that reading.
func (s *secret) patch(ctx context.Context, live *kube.Secret, patch kube.Patch) (*kube.Secret, error) {
	switch {
	case patch.Empty():
		return live, nil
	case live.Immutable && len(patch.Data) > 0:
		return nil, s.Fail(ctx, &fault.Error{
			Code:  sink.CodeRefused,
			Cause: "It is immutable, and these keys would have to change: " + sink.ListKeys(slices.Sorted(maps.Keys(patch.Data))) + ". It was left untouched.",
			Fix:   "Plan again, without -refresh=false, to replace it. If another resource or tool owns the Secret, it has to be replaced there.",
		})
	}
	patch.Metadata.ResourceVersion = live.ResourceVersion
	return s.PatchSecret(ctx, live, patch)
}
