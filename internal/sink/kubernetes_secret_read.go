package sink

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

var secretReadings handoff[*kube.Secret]

func (r *kubernetesSecret) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	state, mem := get[secretModel](ctx, req.State, diags), recall(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	live, err := r.readOurs(call.For(ctx, "read Secret", state.ID.ValueString()), state, mem)
	secretReadings.put(r.clients, state.ID.ValueString(), live, err)
	mem.Stale = err != nil
	mem.save(ctx, resp.Private, diags)
	if refreshed(ctx, err, resp) {
		state.refresh(live)
		diags.Append(resp.State.Set(ctx, state)...)
	}
}

func (m *secretModel) refresh(live *kube.Secret) {
	m.identify(live)
	m.Type, m.Immutable = types.StringValue(live.Type), types.BoolValue(live.Immutable)
	m.meta().Labels = refreshDeclared(m.meta().Labels, live.Labels)
	m.meta().Annotations = refreshDeclared(m.meta().Annotations, live.Annotations)
}

func (m *secretModel) isBehind(live *kube.Secret) bool {
	meta := m.meta()
	return m.Revision.ValueString() != revisionOf(live) ||
		!meta.Labels.Equal(refreshDeclared(meta.Labels, live.Labels)) || !meta.Annotations.Equal(refreshDeclared(meta.Annotations, live.Annotations))
}

// readOurs takes another writer's Secret under our name for ours being gone.
// One restored from a backup has a new UID, but still our mark.
func (r *kubernetesSecret) readOurs(ctx context.Context, state *secretModel, mem memory) (*kube.Secret, error) {
	cluster, err := r.clients.Kube(ctx)
	if err != nil {
		return nil, err
	}
	meta := state.meta()
	live, err := cluster.GetSecret(ctx, meta.Namespace.ValueString(), meta.Name.ValueString())
	if err != nil {
		return nil, err
	}
	if string(live.UID) != meta.UID.ValueString() && (mem.Owner == "" || live.Annotations[ownerAnnotation] != mem.Owner) {
		return nil, cluster.Fail(ctx, &fault.Error{Kind: fault.NotFound, Cause: "Another Secret has taken its name."})
	}
	return live, nil
}
