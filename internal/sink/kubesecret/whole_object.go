package kubesecret

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8srand "k8s.io/apimachinery/pkg/util/rand"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sink"
)

// wholeSecret is a live Secret that one resource owns.
type wholeSecret struct{ secret }

var _ sink.Whole[wholeModel, struct{}] = &wholeSecret{}

// IsSame goes by the marks, which a Secret keeps even when it is restored from a
// backup. For a guest, and where either side has no mark yet, the UID will do.
func (s *wholeSecret) IsSame(ctx context.Context, in *wholeInstance) (bool, error) {
	live, err := s.get(ctx)
	if err != nil {
		return false, err
	}
	holder, mark := live.Annotations[ownerAnnotation], in.Private.Mark
	if holder != "" && mark != "" {
		if marked := holder == mark || live.Annotations[guestAnnotation] == mark; marked || !in.Private.Guest {
			return marked, nil
		}
	}
	return string(live.UID) == in.Prior.meta().UID.ValueString(), nil
}

func (s *wholeSecret) Marks(ctx context.Context) (sink.Marks, error) {
	marks, err := s.secret.Marks(ctx)
	if live, _ := s.get(ctx); err == nil {
		marks.Holder, marks.Guest = live.Annotations[ownerAnnotation], live.Annotations[guestAnnotation]
	}
	return marks, err
}

func (s *wholeSecret) Refresh(ctx context.Context, in *wholeInstance) (bool, error) {
	same, err := s.IsSame(ctx, in)
	if same {
		live, _ := s.get(ctx)
		in.Private.Move.Compare(live.ResourceVersion)
		refreshWhole(in, live)
	}
	return same, err
}

func (s *wholeSecret) Version(ctx context.Context, _ *wholeInstance) (string, error) {
	live, err := s.get(ctx)
	if err != nil {
		return "", err
	}
	return revisionOf(live), nil
}

// revisionOf gives the UID for an imported Secret, which has no revision until its first write.
func revisionOf(live *kube.Secret) string {
	return cmp.Or(live.Annotations[revisionAnnotation], string(live.UID))
}

func refreshWhole(in *wholeInstance, live *kube.Secret) {
	m, meta := in.Model, in.Model.meta()
	in.Private.Mark, in.Private.ObjectID = cmp.Or(in.Private.Mark, live.Annotations[ownerAnnotation]), string(live.UID)
	meta.Name, meta.UID = types.StringValue(live.Name), types.StringValue(string(live.UID))
	meta.Labels, meta.Annotations = sink.RefreshDeclared(meta.Labels, live.Labels), sink.RefreshDeclared(meta.Annotations, live.Annotations)
	m.ID, m.Type, m.Immutable = meta.id(), types.StringValue(live.Type), types.BoolValue(live.Immutable)
	m.Revision = types.StringValue(revisionOf(live))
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
	marks, err := s.Marks(ctx)
	if err != nil {
		return false, err
	}
	live, _ := s.get(ctx)
	claimed := marks.ClaimedByOthers(in.Private.Mark)
	for key := range live.Data {
		if _, declared := values[key]; !declared && !kube.ControllerKey(live.Type, key) && !slices.Contains(claimed, key) {
			return false, nil
		}
	}
	return marks.Holder != "" && live.Type == in.Model.Type.ValueString(), nil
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
	if len(change.Values) > 0 {
		annotations[revisionAnnotation] = revisionAt(time.Now())
	} else if change.TakeOver && !in.Private.Guest {
		annotations[revisionAnnotation] = revisionAfter(revisionOf(live))
	}
	patch := kube.Patch{
		Metadata: kube.PatchMetadata{
			Labels:      sink.Edits(live.Labels, sink.Entries(prior.Labels), sink.Entries(plan.meta().Labels)),
			Annotations: sink.Edits(live.Annotations, sink.Entries(prior.Annotations), annotations),
		},
		Immutable: plan.Immutable.ValueBool() && !live.Immutable,
		Data:      change.Values,
	}
	maps.Copy(patch.Metadata.Annotations, markEdits(live, change.Marks))
	takeKeys(&patch, live, in.Private, change)
	if live, err = s.patch(ctx, live, patch); err == nil {
		refreshWhole(in, live)
	}
	return err
}

func markEdits(live *kube.Secret, marks sink.Marks) map[string]*string {
	return marks.Edits(live.Annotations, ownerAnnotation, guestAnnotation)
}

func (s *wholeSecret) Leave(ctx context.Context, in *wholeInstance, marks sink.Marks, remove []string) error {
	live, err := s.get(ctx)
	if err != nil {
		return err
	}
	if string(live.UID) != in.Prior.meta().UID.ValueString() || live.Immutable {
		remove = nil
	}
	_, err = s.patch(ctx, live, kube.Patch{Metadata: kube.PatchMetadata{Annotations: markEdits(live, marks)}, Data: removals(live, remove, in.Diags)})
	return err
}

func (s *wholeSecret) Delete(ctx context.Context) error {
	live, err := s.get(ctx)
	if err != nil {
		return err
	}
	return s.DeleteSecret(ctx, live)
}
