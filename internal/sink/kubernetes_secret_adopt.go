package sink

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/kube"
)

func adoptedSecret(namespace, name string) *secretModel {
	none := types.MapNull(types.StringType)
	return &secretModel{
		ID: types.StringValue(namespace + "/" + name),
		Metadata: []secretMetadata{{
			Namespace: types.StringValue(namespace), Name: types.StringValue(name), Labels: none, Annotations: none,
		}},
		WaitForToken: types.BoolValue(true), Data: none, BinaryData: none,
	}
}

func (r *kubernetesSecret) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	ctx = call.For(ctx, "import Secret", req.ID)
	namespace, name, _ := strings.Cut(req.ID, "/")
	if !check.IsObjectName(namespace) || !check.IsObjectName(name) {
		clients.Report(diags, call.Fail(ctx, "", &fault.Error{Cause: "That is not a Secret's ID.", Fix: "Give it as namespace/name."}))
		return
	}
	cluster, err := r.clients.Kube(ctx)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	live, err := cluster.GetSecret(ctx, namespace, name)
	if err != nil {
		clients.Report(diags, err)
		return
	}
	state := adoptedSecret(namespace, name)
	state.refresh(live)
	memory{Owner: live.Annotations[ownerAnnotation], Adopted: true}.save(ctx, resp.Private, diags)
	diags.Append(resp.State.Set(ctx, state)...)
}

// peerSecret is hashicorp/kubernetes' state, less its values.
type peerSecret struct {
	Metadata []struct {
		Name         string            `json:"name"`
		GenerateName string            `json:"generate_name"`
		Namespace    string            `json:"namespace"`
		UID          string            `json:"uid"`
		Labels       map[string]string `json:"labels"`
		Annotations  map[string]string `json:"annotations"`
	} `json:"metadata"`
	Type         string               `json:"type"`
	Immutable    bool                 `json:"immutable"`
	WaitForToken *bool                `json:"wait_for_service_account_token"`
	Data         map[string]discarded `json:"data"`
	BinaryData   map[string]discarded `json:"binary_data"`
}

// discarded is a JSON value that is never kept.
type discarded struct{}

func (*discarded) UnmarshalJSON([]byte) error { return nil }

func (*kubernetesSecret) MoveState(context.Context) []resource.StateMover {
	return movedFrom([]string{"kubernetes_secret", "kubernetes_secret_v1"}, func(peer peerSecret) (*secretModel, memory, bool) {
		if len(peer.Metadata) != 1 {
			return nil, memory{}, false
		}
		from := peer.Metadata[0]
		// kubectl keeps a copy of the data in this annotation.
		delete(from.Annotations, "kubectl.kubernetes.io/last-applied-configuration")

		state := adoptedSecret(cmp.Or(from.Namespace, "default"), from.Name)
		meta := state.meta()
		meta.GenerateName, meta.UID = stringOrNull(from.GenerateName), types.StringValue(from.UID)
		meta.Labels, meta.Annotations = mapOrNull(from.Labels), mapOrNull(from.Annotations)
		state.Type, state.Immutable = types.StringValue(cmp.Or(peer.Type, kube.TypeOpaque)), types.BoolValue(peer.Immutable)
		state.WaitForToken = types.BoolValue(peer.WaitForToken == nil || *peer.WaitForToken)
		state.Revision = meta.UID

		listed := slices.AppendSeq(slices.Collect(maps.Keys(peer.Data)), maps.Keys(peer.BinaryData))
		ours := slices.DeleteFunc(listed, func(key string) bool { return kube.ControllerKey(peer.Type, key) })
		return state, memory{Inherited: slices.Sorted(slices.Values(ours))}, from.Name != "" && from.UID != ""
	})
}
