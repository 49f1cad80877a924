package kubesecret

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/sink"
)

// peerSecret is hashicorp/kubernetes' state. It holds secrets: never format it.
type peerSecret struct {
	Metadata []struct {
		Name         string            `json:"name"`
		GenerateName string            `json:"generate_name"`
		Namespace    string            `json:"namespace"`
		UID          string            `json:"uid"`
		Version      string            `json:"resource_version"`
		Labels       map[string]string `json:"labels"`
		Annotations  map[string]string `json:"annotations"`
	} `json:"metadata"`
	Type         string            `json:"type"`
	Immutable    bool              `json:"immutable"`
	WaitForToken *bool             `json:"wait_for_service_account_token"`
	Data         map[string]string `json:"data"`
	BinaryData   map[string]string `json:"binary_data"`
}

func readPeer(state []byte) (peer peerSecret, at location, ok bool) {
	if json.Unmarshal(state, &peer) != nil || len(peer.Metadata) != 1 {
		return peer, at, false
	}
	from := peer.Metadata[0]
	at = location{Name: types.StringValue(from.Name), Namespace: types.StringValue(cmp.Or(from.Namespace, defaultNamespace))}
	return peer, at, from.Name != ""
}

// takeKeys gives the sink the peer's keys, and notes which of them held a secret in state.
func (peer peerSecret) takeKeys(state *sink.Common) (private sink.Private) {
	values := map[string]string{}
	maps.Copy(values, peer.Data)
	maps.Copy(values, peer.BinaryData)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !kube.ControllerKey(peer.Type, key) {
			private.Inherited = append(private.Inherited, key)
		}
	}
	private.Exposed = sink.ValuesOf(values).SecretKeys()
	state.Exposed = types.BoolValue(len(private.Exposed) > 0)
	return private
}

func (wholeStore) Move(peerState []byte) (*wholeModel, sink.Private, bool) {
	peer, at, ok := readPeer(peerState)
	if !ok {
		return nil, sink.Private{}, false
	}
	from := peer.Metadata[0]
	maps.DeleteFunc(from.Annotations, func(name, _ string) bool {
		// kubectl keeps a copy of the data in its annotation.
		return name == "kubectl.kubernetes.io/last-applied-configuration" || strings.HasPrefix(name, annotationPrefix)
	})

	state := adoptedWhole(at)
	meta := state.meta()
	meta.GenerateName, meta.UID = managed.StringOrNull(from.GenerateName), types.StringValue(from.UID)
	meta.Labels, meta.Annotations = sink.MapOrNull(from.Labels), sink.MapOrNull(from.Annotations)
	state.Type, state.Immutable = types.StringValue(cmp.Or(peer.Type, kube.TypeOpaque)), types.BoolValue(peer.Immutable)
	state.WaitForToken = types.BoolValue(peer.WaitForToken == nil || *peer.WaitForToken)
	state.Revision = meta.UID

	private := peer.takeKeys(&state.Common)
	private.Move = sink.Move{From: "the cluster where its UID is " + from.UID, Version: from.Version}
	return state, private, from.UID != ""
}

func (dataStore) Move(peerState []byte) (*dataModel, sink.Private, bool) {
	peer, at, ok := readPeer(peerState)
	if !ok {
		return nil, sink.Private{}, false
	}
	state := &dataModel{shared: adopted(at), Metadata: []location{at}}
	private := peer.takeKeys(&state.Common)
	private.Move.From = "the cluster that hashicorp/kubernetes reached"
	return state, private, true
}
