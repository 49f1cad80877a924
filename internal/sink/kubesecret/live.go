// Package kubesecret holds the two stores that write to a Kubernetes Secret: one
// owns a whole Secret, and the other some keys of one.
package kubesecret

import (
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sink"
)

// The provider's annotations hold random text and key names, and say nothing of a value.
const (
	annotationPrefix   = "mayfly.terraform.local/"
	ownerAnnotation    = annotationPrefix + "owner"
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

// takeKeys adds to a patch what takes the keys out of other resources' claims,
// so that their destroy leaves those keys.
func takeKeys(patch *kube.Patch, live *kube.Secret, ownMark string, keys []string) {
	for mark, theirs := range claimsOn(live) {
		left := slices.DeleteFunc(slices.Clone(theirs.keys), func(key string) bool { return slices.Contains(keys, key) })
		switch {
		case mark == ownMark || len(left) == len(theirs.keys):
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

func (s *secret) OthersKeys(ctx context.Context, ownMark string) ([]string, error) {
	live, err := s.get(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	for mark, theirs := range claimsOn(live) {
		if mark != ownMark {
			keys = append(keys, theirs.keys...)
		}
	}
	slices.Sort(keys)
	return keys, nil
}

func (s *secret) RemoveKeys(ctx context.Context, origin string, keys []string) error {
	live, err := s.get(ctx)
	if err != nil || string(live.UID) != origin || live.Immutable {
		return err
	}
	_, err = s.patch(ctx, live, kube.Patch{Data: removals(live, keys)})
	return err
}

func removals(live *kube.Secret, keys []string) sink.Values {
	data := sink.Values{}
	for _, key := range keys {
		if _, present := live.Data[key]; present {
			data[key] = nil
		}
	}
	return data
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
