package kubesecret

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8srand "k8s.io/apimachinery/pkg/util/rand"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sink"
)

// wholeSecret is a live Secret that one resource owns.
type wholeSecret struct{ secret }

var _ interface {
	sink.Whole[wholeModel, struct{}]
	sink.Claimable
} = &wholeSecret{}

// IsOurs goes by the mark, which a Secret keeps even when it is restored from a
// backup. Where either side has no mark yet, it goes by the UID.
func (s *wholeSecret) IsOurs(ctx context.Context, in *wholeInstance) (bool, error) {
	live, err := s.get(ctx)
	if err != nil {
		return false, err
	}
	if mark := live.Annotations[ownerAnnotation]; mark != "" && in.Private.Mark != "" {
		return mark == in.Private.Mark, nil
	}
	return string(live.UID) == in.Prior.meta().UID.ValueString(), nil
}

func (s *wholeSecret) HasMark(ctx context.Context, mark string) (bool, error) {
	live, err := s.get(ctx)
	return err == nil && live.Annotations[ownerAnnotation] == mark, err
}

func (s *wholeSecret) Refresh(ctx context.Context, in *wholeInstance) (bool, error) {
	ours, err := s.IsOurs(ctx, in)
	if ours {
		live, _ := s.get(ctx)
		refreshWhole(in, live)
	}
	return ours, err
}

func refreshWhole(in *wholeInstance, live *kube.Secret) {
	m, meta := in.Model, in.Model.meta()
	in.Private.Mark, in.Private.Origin = cmp.Or(in.Private.Mark, live.Annotations[ownerAnnotation]), string(live.UID)
	meta.Name, meta.UID = types.StringValue(live.Name), types.StringValue(string(live.UID))
	meta.Labels, meta.Annotations = sink.RefreshDeclared(meta.Labels, live.Labels), sink.RefreshDeclared(meta.Annotations, live.Annotations)
	m.ID, m.Type, m.Immutable = meta.id(), types.StringValue(live.Type), types.BoolValue(live.Immutable)
	// An imported Secret has no revision until its first write.
	m.Revision = types.StringValue(cmp.Or(live.Annotations[revisionAnnotation], string(live.UID)))
}

func (s *wholeSecret) Create(ctx context.Context, in *wholeInstance, values sink.Values) (bool, error) {
	meta := in.Model.meta()
	s.name = cmp.Or(s.name, generatedName(meta.GenerateName.ValueString()))
	want := kube.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.namespace, Name: s.name, GenerateName: meta.GenerateName.ValueString(),
			Labels: sink.Entries(meta.Labels), Annotations: sink.Entries(meta.Annotations),
		},
		Type: in.Model.Type.ValueString(), Immutable: in.Model.Immutable.ValueBool(), Data: values,
	}
	want.Annotations[ownerAnnotation], want.Annotations[revisionAnnotation] = in.Private.Mark, rand.Text()

	live, err := s.CreateSecret(ctx, want)
	if fault.HasCode(err, kube.CodeAlreadyExists) {
		switch live, err = s.get(ctx); {
		case err != nil:
		case live.DeletionTimestamp != nil:
			err = s.Fail(ctx, &fault.Error{Code: sink.CodeRaced, Cause: "A Secret of this name is still being deleted.", Fix: "Wait for its finalizers, then apply again."})
		case live.Annotations[revisionAnnotation] == want.Annotations[revisionAnnotation]:
			// Our own request was sent twice.
		case meta.Name.IsUnknown():
			err = s.Fail(ctx, &fault.Error{Code: sink.CodeRaced, Cause: "The generated name is taken.", Fix: "Apply again."})
		default:
			return false, nil
		}
	}
	if err == nil {
		refreshWhole(in, live)
	}
	return err == nil, err
}

// generatedName follows the API server's form. Choosing the name here makes a
// create safe to send twice, where the server would make a second Secret.
func generatedName(prefix string) string {
	return namePrefix(prefix) + k8srand.String(5)
}

func namePrefix(generateName string) string {
	return generateName[:min(len(generateName), 58)]
}

// Adoptable requires that this provider wrote the Secret, and that every key in it is accounted for.
func (s *wholeSecret) Adoptable(ctx context.Context, in *wholeInstance, values sink.Values) (bool, error) {
	claimed, err := s.OthersKeys(ctx, in.Private.Mark)
	if err != nil {
		return false, err
	}
	live, _ := s.get(ctx)
	for key := range live.Data {
		if _, declared := values[key]; !declared && !kube.ControllerKey(live.Type, key) && !slices.Contains(claimed, key) {
			return false, nil
		}
	}
	return live.Annotations[ownerAnnotation] != "" && live.Type == in.Model.Type.ValueString(), nil
}

func (s *wholeSecret) Write(ctx context.Context, in *wholeInstance, change sink.Change) error {
	live, err := s.get(ctx)
	if err != nil {
		return err
	}
	plan, prior := in.Model, &wholeMetadata{}
	if !change.TakeOver {
		prior = in.Prior.meta()
	} else if live.Type != plan.Type.ValueString() || (live.Immutable && (!plan.Immutable.ValueBool() || len(change.Values) > 0)) {
		return s.Fail(ctx, &fault.Error{
			Code:  sink.CodeRefused,
			Cause: "It already exists, and cannot be taken over because it is immutable or of another type. It was left untouched.",
			Fix:   "Delete it first, or use another name.",
		})
	}

	annotations := sink.Entries(plan.meta().Annotations)
	annotations[ownerAnnotation] = in.Private.Mark
	if len(change.Values) > 0 || change.TakeOver {
		annotations[revisionAnnotation] = rand.Text()
	}
	patch := kube.Patch{
		Metadata: kube.PatchMetadata{
			Labels:      sink.Edits(live.Labels, sink.Entries(prior.Labels), sink.Entries(plan.meta().Labels)),
			Annotations: sink.Edits(live.Annotations, sink.Entries(prior.Annotations), annotations),
		},
		Immutable: plan.Immutable.ValueBool() && !live.Immutable,
		Data:      change.Values,
	}
	takeKeys(&patch, live, in.Private.Mark, change.Keys)
	if live, err = s.patch(ctx, live, patch); err == nil {
		refreshWhole(in, live)
	}
	return err
}

func (s *wholeSecret) Delete(ctx context.Context, _ *wholeInstance, _ []string) error {
	live, err := s.get(ctx)
	if err != nil {
		return err
	}
	return s.DeleteSecret(ctx, live)
}
