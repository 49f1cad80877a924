//go:build acceptance

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-mayfly/internal/kube"
)

// Each fixture is a configuration, and the state that a released binary wrote
// for it. The test builds the objects that the state describes, without the
// provider, and swaps in their IDs. Every other byte is as it was written.
const fixtures = "testdata/state"

// released is a sink in a fixture.
type released struct {
	kind, name string
	attributes struct {
		Metadata []struct {
			UID, Namespace      string
			Labels, Annotations data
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
		Owner           string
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
		return []string{a.ARN, *w.describeParameter("/" + sink.name).ARN}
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
	case "kubernetes_secret":
		live := w.kubeData(sink.name)
		return live["password"] + live["kept"]
	case "ssm_parameter":
		return w.liveParameter("/" + sink.name)
	default:
		return w.liveSecret(sink.name)
	}
}

var literalPin = regexp.MustCompile(`(_version|_revision) = 1\n`)

func TestReleasedStatePlansCleanRotatesAndDestroys(t *testing.T) {
	t.Parallel()
	for _, folder := range must(os.ReadDir(fixtures)) {
		fixture := func(name string) string {
			return string(must(os.ReadFile(filepath.Join(fixtures, folder.Name(), name))))
		}
		t.Run(folder.Name(), func(t *testing.T) {
			onBoth(t, func(w *world) {
				first, config, state := w.setValue(), fixture("main.tf"), fixture("terraform.tfstate")
				sinks := w.releasedSinks(state)
				var swaps []string
				for _, sink := range sinks {
					swaps = append(swaps, w.rebuild(sink, first)...)
				}
				// want is for the tracking, the pinned, and the imported or moved sinks.
				hold := func(tracking, pinned, adopted string) {
					w.Helper()
					want := data{"tracking": tracking, "immutable": tracking, "pinned": pinned, "imported": adopted, "moved": adopted}
					for _, sink := range sinks {
						equal(w, sink.kind+"."+sink.name, w.liveValue(sink), want[sink.name])
					}
				}
				w.configure("%s", config)
				w.ok(os.WriteFile(filepath.Join(w.workspace.Dir, "terraform.tfstate"), []byte(strings.NewReplacer(swaps...).Replace(state)), 0o600))
				w.planIsEmpty()

				// Only the private state knows that the dropped key is ours.
				second := w.setValue()
				config = strings.Replace(config, "dropped = var.value", "", 1)
				w.configure("%s", config)
				w.apply()
				hold(second, first, second)
				equal(w, "the dropped key", w.kubeData("tracking")["dropped"], "")

				third := w.setValue()
				w.configure("%s", literalPin.ReplaceAllString(config, "$1 = 2\n"))
				w.setEnv("TF_VAR_first_pin", "1")
				w.apply()
				hold(third, third, second)

				w.destroy().lacks("Left in place")
				sinks = slices.DeleteFunc(sinks, func(sink released) bool { return sink.kind == "secretsmanager_secret_version" })
				hold("", "", "")
			})
		})
	}
}
