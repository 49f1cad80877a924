//go:build acceptance

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/kube"
)

// Each fixture is a configuration, and the state that a released binary wrote
// for it. The test builds the objects that the state describes, without the
// provider, and swaps in their IDs. Every other byte is as it was written.
// 7ad6cb5 wrote the v1 fixtures, 33840bb the v2 ones, and d698f75 the v3 ones.
const fixtures = "testdata/state"

// released is a sink in a fixture.
type released struct {
	kind, name string
	attributes struct {
		Metadata []struct {
			Name, UID, Namespace string
			Labels, Annotations  data
		}
		Type, Revision, ARN, Tier string
		Immutable                 bool
		Description               *string
		AllowedPattern            *string `json:"allowed_pattern"`
		KeyID                     *string `json:"key_id"`
		VersionID                 string  `json:"version_id"`
		BinaryPin                 *string `json:"secret_binary_wo_version"`
		Tags                      data
	}
	private struct {
		Owner, Origin   string
		Keys, Inherited []string
	}
}

func (w *world) releasedSinks(state string) (sinks []released) {
	var file struct {
		Resources []struct {
			Type, Name string
			Instances  []struct {
				Attributes json.RawMessage
				Private    []byte
			}
		}
	}
	w.ok(json.Unmarshal([]byte(state), &file))
	for _, resource := range file.Resources {
		sink, instance := released{kind: strings.TrimPrefix(resource.Type, "mayfly_"), name: resource.Name}, resource.Instances[0]
		w.ok(json.Unmarshal(instance.Attributes, &sink.attributes))
		var private struct{ Mayfly []byte }
		if json.Unmarshal(instance.Private, &private) == nil && private.Mayfly != nil {
			w.ok(json.Unmarshal(private.Mayfly, &sink.private))
		}
		sinks = append(sinks, sink)
	}
	return sinks
}

// members is the JSON of an object that has the sink's keys, and a neighbour's.
func (sink released) members(value string) string {
	members := data{"theirs": "kept"}
	for _, key := range sink.private.Keys {
		members[key] = value
	}
	return toJSON(members)
}

// rebuild makes a sink's object, and returns pairs of its old and new IDs.
func (w *world) rebuild(sink released, value string) (swaps []string) {
	a := sink.attributes
	switch sink.kind {
	case "kubernetes_secret":
		meta, annotations := a.Metadata[0], data{}
		maps.Copy(annotations, meta.Annotations)
		if sink.private.Owner != "" {
			annotations["mayfly.terraform.local/owner"], annotations[revisionAnnotation] = sink.private.Owner, a.Revision
		}
		secret := kube.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: sink.name, Labels: meta.Labels, Annotations: annotations},
			Type:       a.Type, Immutable: a.Immutable, Data: map[string][]byte{},
		}
		for _, key := range slices.Concat(sink.private.Keys, sink.private.Inherited) {
			secret.Data[key] = []byte(value)
		}
		w.kube("POST", "/api/v1/NS/secrets", "%s", toJSON(secret))
		return []string{meta.UID, string(w.kubeSecret(sink.name).UID), `"` + meta.Namespace, `"` + w.Namespace}
	case "ssm_parameter":
		input := ssm.PutParameterInput{
			Name: new("/" + sink.name), Value: &value, Type: ssmtypes.ParameterType(a.Type), Tier: ssmtypes.ParameterTier(a.Tier),
			Description: a.Description, AllowedPattern: a.AllowedPattern, KeyId: a.KeyID,
		}
		for key, value := range a.Tags {
			input.Tags = append(input.Tags, ssmtypes.Tag{Key: &key, Value: &value})
		}
		if sink.private.Owner != "" {
			input.Tags = append(input.Tags, ssmtypes.Tag{Key: new("mayfly:owner"), Value: &sink.private.Owner})
		}
		must(w.ssm().PutParameter(w.Context(), &input))
		live := w.describeParameter("/" + sink.name)
		if sink.private.Origin != "" {
			swaps = []string{sink.private.Origin, fmt.Sprint("1@", live.LastModifiedDate.UnixMilli())}
		}
		return append(swaps, a.ARN, *live.ARN)
	case "kubernetes_secret_data":
		meta, mark := a.Metadata[0], a.Revision+":"+strings.Join(sink.private.Keys, ",")
		w.kube("POST", "/api/v1/NS/secrets", `{"metadata": {"name": %q, "annotations": %s}, "stringData": %s}`,
			meta.Name, toJSON(data{"mayfly.terraform.local/data-" + sink.private.Owner: mark}), sink.members(value))
		return []string{sink.private.Origin, string(w.kubeSecret(meta.Name).UID), `"` + meta.Namespace, `"` + w.Namespace}
	case "secretsmanager_secret_data":
		input := secretsmanager.CreateSecretInput{Name: &sink.name, SecretString: new(sink.members(value)), ClientRequestToken: &a.VersionID}
		return []string{a.ARN, w.createSecret(input)}
	default:
		input := secretsmanager.CreateSecretInput{Name: &sink.name, SecretString: &value, ClientRequestToken: &a.VersionID}
		if a.BinaryPin != nil {
			input.SecretString, input.SecretBinary = nil, []byte(value)
		}
		return []string{a.ARN, w.createSecret(input)}
	}
}

// liveValue returns "" if the object has gone.
func (w *world) liveValue(sink released) string {
	switch sink.kind {
	case "secretsmanager_secret_data":
		live := w.liveMembers(sink.name)
		return live["password"] + live["kept"]
	case "kubernetes_secret", "kubernetes_secret_data":
		live := w.kubeData(sink.attributes.Metadata[0].Name)
		return live["password"] + live["kept"]
	case "ssm_parameter":
		return w.liveParameter("/" + sink.name)
	default:
		return w.liveSecret(sink.name)
	}
}

var (
	literalPin   = regexp.MustCompile(`(_version|_revision) = 1\n`)
	changedAt    = regexp.MustCompile(`"changed_at": "[^"]+"`)
	privateState = regexp.MustCompile(`"private": "[^"]+"`)
)

func fixture(folder, name string) string {
	return string(must(os.ReadFile(filepath.Join(fixtures, folder, name))))
}

// putState writes a fixture's state with each pair of IDs swapped, in private state too. Its values are as new as the rebuilt objects.
func (w *world) putState(folder string, swaps []string) {
	swap := strings.NewReplacer(swaps...).Replace
	state := privateState.ReplaceAllStringFunc(swap(fixture(folder, "terraform.tfstate")), func(member string) string {
		var outer struct{ Private []byte }
		var inner map[string][]byte
		w.ok(errors.Join(json.Unmarshal([]byte("{"+member+"}"), &outer), json.Unmarshal(outer.Private, &inner)))
		for key, value := range inner {
			inner[key] = []byte(swap(string(value)))
		}
		return `"private": ` + toJSON([]byte(toJSON(inner)))
	})
	state = changedAt.ReplaceAllString(state, `"changed_at": `+toJSON(time.Now().UTC().Truncate(time.Second)))
	w.ok(os.WriteFile(filepath.Join(w.workspace.Dir, "terraform.tfstate"), []byte(state), 0o600))
}

// onReleasedSinks runs a test on each fixture of sinks, whose objects all hold the first value.
func onReleasedSinks(t *testing.T, test func(w *world, sinks []released, config, first string)) {
	t.Helper()
	t.Parallel()
	for _, folder := range []string{"v1", "v1-adopted", "v2", "v3"} {
		t.Run(folder, func(t *testing.T) {
			onBoth(t, func(w *world) {
				first, sinks := w.setValue(), w.releasedSinks(fixture(folder, "terraform.tfstate"))
				var swaps []string
				for _, sink := range sinks {
					swaps = append(swaps, w.rebuild(sink, first)...)
				}
				w.putState(folder, swaps)
				test(w, sinks, fixture(folder, "main.tf"), first)
			})
		})
	}
}

func TestReleasedStatePlansCleanRotatesAndDestroys(t *testing.T) {
	onReleasedSinks(t, func(w *world, sinks []released, config, first string) {
		// want is for the tracking, the pinned, and the imported or moved sinks.
		hold := func(tracking, pinned, adopted string) {
			w.Helper()
			want := data{"tracking": tracking, "immutable": tracking, "pinned": pinned, "imported": adopted, "moved": adopted}
			for _, sink := range sinks {
				equal(w, sink.kind+"."+sink.name, w.liveValue(sink), want[strings.TrimSuffix(sink.name, "_keys")])
			}
		}
		w.configure("%s", config)
		w.planIsEmpty()

		// Only the private state knows that the dropped key is ours.
		second := w.setValue()
		config = strings.ReplaceAll(config, "dropped = var.value", "")
		w.configure("%s", config)
		w.apply()
		hold(second, first, second)
		equal(w, "the dropped keys", w.kubeData("tracking")["dropped"]+w.kubeData("tracking-keys")["dropped"]+w.liveMembers("tracking_keys")["dropped"], "")

		third := w.setValue()
		w.configure("%s", literalPin.ReplaceAllString(config, "$1 = 2\n"))
		w.setEnv("TF_VAR_first_pin", "1")
		w.apply()
		hold(third, third, second)

		w.destroy().lacks("Left in place")
		sinks = slices.DeleteFunc(sinks, func(sink released) bool { return strings.HasPrefix(sink.kind, "secretsmanager_") })
		hold("", "", "")
	})
}

func TestRotateAfterOnReleasedStateRotatesOnlyWhatIsOlderFromTheNextPlan(t *testing.T) {
	slow(t)
	onReleasedSinks(t, func(w *world, sinks []released, config, first string) {
		sinks = slices.DeleteFunc(sinks, func(sink released) bool { return !strings.HasPrefix(sink.name, "pinned") || sink.attributes.Immutable })
		// Every other sink is older than its duration. The two CLIs take different halves.
		isOlder := func(i int) bool { return (i%2 == 0) == w.isTerraform() }
		for i, sink := range sinks {
			header := fmt.Sprintf("\"mayfly_%s\" %q {\n", sink.kind, sink.name)
			config = strings.Replace(config, header, header+map[bool]string{true: `rotate_after = "1ms"`, false: `rotate_after = "90d"`}[isOlder(i)]+"\n", 1)
		}
		w.configure("%s", config)
		second := w.setValue()
		for _, older := range []string{first, second} {
			w.apply()
			for i, sink := range sinks {
				equal(w, sink.kind, w.liveValue(sink), map[bool]string{true: older, false: first}[isOlder(i)])
			}
		}
	})
}
