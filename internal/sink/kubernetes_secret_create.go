package sink

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

func (r *kubernetesSecret) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, plan := get[secretModel](ctx, req.Config, diags), get[secretModel](ctx, req.Plan, diags)
	if diags.HasError() {
		return
	}
	declared := contentOf(config.Data, config.BinaryData, diags)
	if diags.HasError() {
		return
	}
	mem := memory{Owner: rand.Text(), Keys: declared.keys()}
	live, err := r.create(call.AfterWrites(ctx), plan, declared, mem.Owner)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	plan.identify(live)
	mem.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
	if live.Type == kube.TypeServiceAccountToken && plan.WaitForToken.ValueBool() {
		clients.Report(diags, r.awaitToken(ctx, plan, mem))
	}
}

// raced reports whether another writer got between a read and the write after it.
func raced(err error) bool {
	return fault.HasCode(err, kube.CodeConflict) || fault.Is(err, fault.NotFound)
}

// create makes the Secret, or takes over the one in its way if that is allowed.
func (r *kubernetesSecret) create(ctx context.Context, plan *secretModel, declared content, owner string) (*kube.Secret, error) {
	meta := plan.meta()
	want := kube.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: meta.Namespace.ValueString(), GenerateName: meta.GenerateName.ValueString(),
			Labels: entries(meta.Labels), Annotations: entries(meta.Annotations),
		},
		Type: plan.Type.ValueString(), Immutable: plan.Immutable.ValueBool(), Data: declared.data,
	}
	want.Annotations[ownerAnnotation], want.Annotations[revisionAnnotation] = owner, rand.Text()

	return call.Until(ctx, r.clients.Policy().Timeout, func() (*kube.Secret, error) {
		want.Name = cmp.Or(meta.Name.ValueString(), generatedName(want.GenerateName))
		ctx := call.For(ctx, "create Secret", want.Namespace+"/"+want.Name)
		cluster, err := r.clients.Kube(ctx)
		if err != nil {
			return nil, err
		}
		live, taken := cluster.CreateSecret(ctx, want)
		if !fault.HasCode(taken, kube.CodeAlreadyExists) {
			return live, taken
		}
		switch live, err = cluster.GetSecret(ctx, want.Namespace, want.Name); {
		case err != nil:
			return nil, err
		case live.DeletionTimestamp != nil:
			return nil, cluster.Fail(ctx, &fault.Error{
				Code: kube.CodeConflict, Cause: "A Secret of this name is still being deleted.", Fix: "Wait for its finalizers, then apply again.",
			})
		case live.Annotations[ownerAnnotation] == owner && live.Annotations[revisionAnnotation] == want.Annotations[revisionAnnotation]:
			return live, nil // Our own request was resent.
		case meta.Name.IsUnknown():
			return nil, cluster.Fail(ctx, &fault.Error{Code: kube.CodeConflict, Cause: "The generated name is taken.", Fix: "Apply again."})
		}
		return takeOver(ctx, cluster, live, want, declared, plan.Overwrite.ValueBool())
	}, func(_ *kube.Secret, err error) bool { return !raced(err) })
}

// takeOver adopts what an earlier, unrecorded create left, or anything if overwrite is set.
func takeOver(ctx context.Context, cluster *kube.Client, live *kube.Secret, want kube.Secret, declared content, overwrite bool) (*kube.Secret, error) {
	leftByUs := live.Annotations[ownerAnnotation] != "" && live.Type == want.Type && declared.isAllOf(live)
	if !leftByUs && !overwrite {
		return nil, cluster.Fail(ctx, refuseTakeOver(live.Namespace+"/"+live.Name))
	}
	patch := kube.Patch{
		Metadata: kube.PatchMetadata{
			ResourceVersion: live.ResourceVersion,
			Labels:          changes(live.Labels, nil, want.Labels),
			Annotations:     changes(live.Annotations, nil, want.Annotations),
		},
		Immutable: want.Immutable,
		Data:      declared.differences(live, memory{}),
	}
	if live.Type != want.Type || (live.Immutable && (!want.Immutable || len(patch.Data) > 0)) {
		return nil, cluster.Fail(ctx, &fault.Error{
			Cause: "It already exists, and cannot be written over because it is immutable or of another type. It was left untouched.",
			Fix:   "Delete it first, or use another name.",
		})
	}
	return cluster.PatchSecret(ctx, live, patch)
}

func (r *kubernetesSecret) awaitToken(ctx context.Context, state *secretModel, mem memory) error {
	ctx = call.For(ctx, "get a token into Secret", state.ID.ValueString())
	filled := func(live *kube.Secret, err error) bool { return err != nil || len(live.Data["token"]) > 0 }
	live, err := call.Until(ctx, r.clients.Policy().Timeout, func() (*kube.Secret, error) { return r.readOurs(ctx, state, mem) }, filled)
	if fault.Is(err, fault.NotFound) || !filled(live, err) {
		return r.fail(ctx, &fault.Error{
			Cause: "The cluster deleted the Secret, or added no token within the timeout.",
			Fix:   "Check that the service account exists, or set `wait_for_service_account_token = false`.",
		})
	}
	return err
}
