//go:build acceptance

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

// sinkKind describes a sink, so that one suite can run over all three. The
// resource and its object are both named "it".
type sinkKind struct {
	name     string
	body     string // with %s for the value
	json     string // the same, with %[1]q for the value and %[2]q for the namespace
	pin      string
	revision string // the attribute that a write changes
	// metadata is an argument whose change updates the sink without touching the value.
	metadata string

	read, create, update string // operations

	prepare  func(*world)
	importID func(*world) string
	live     func(*world) string
	put      func(w *world, value string)
	remove   func(*world) // nil if the sink does not own its object
}

var sinkKinds = []sinkKind{
	{
		name: "kubernetes_secret", pin: "data_wo_revision", revision: "revision", metadata: "wait_for_service_account_token = false",
		body: "metadata {\n name = \"it\"\n namespace = var.namespace\n}\n data_wo = { key = %s }",
		json: `{"metadata": [{"name": "it", "namespace": %[2]q}], "data_wo": {"key": %[1]q}}`,
		read: "kubernetes:GET", create: "kubernetes:POST", update: "kubernetes:PATCH",
		prepare:  func(*world) {},
		importID: func(w *world) string { return w.Namespace + "/it" },
		live:     func(w *world) string { return w.kubeData("it")["key"] },
		put:      func(w *world, value string) { w.putKubeData("it", data{"key": value}) },
		remove:   func(w *world) { w.kube("DELETE", "/api/v1/NS/secrets/it", "") },
	},
	{
		name: "ssm_parameter", pin: "value_wo_version", revision: "version", metadata: `tags = { team = "shop" }`,
		body: "name = \"/it\"\n value_wo = %s",
		json: `{"name": "/it", "value_wo": %[1]q}`,
		read: "ssm:GetParameter", create: "ssm:PutParameter", update: "ssm:PutParameter",
		prepare:  func(*world) {},
		importID: func(*world) string { return "/it" },
		live:     func(w *world) string { return w.liveParameter("/it") },
		put:      func(w *world, value string) { w.putParameter("/it", value) },
		remove: func(w *world) {
			must(w.ssm().DeleteParameter(w.Context(), &ssm.DeleteParameterInput{Name: new("/it")}))
		},
	},
	{
		name: "secretsmanager_secret_version", pin: "secret_string_wo_version", revision: "version_id",
		body: "secret_id = \"it\"\n secret_string_wo = %s",
		json: `{"secret_id": "it", "secret_string_wo": %[1]q}`,
		read: "secretsmanager:GetSecretValue", create: "secretsmanager:PutSecretValue", update: "secretsmanager:PutSecretValue",
		prepare:  func(w *world) { w.createSecret(secretsmanager.CreateSecretInput{Name: new("it")}) },
		importID: func(*world) string { return "it" },
		live:     func(w *world) string { return w.liveSecret("it") },
		put:      func(w *world, value string) { w.putSecret("it", value) },
	},
}

// sinkWorld is a world with one sink, whose value is var.value.
type sinkWorld struct {
	*world
	kind sinkKind
}

func (s sinkWorld) address() string { return "mayfly_" + s.kind.name + ".it" }

func (s sinkWorld) block(value string, arguments ...string) string {
	return fmt.Sprintf("resource \"mayfly_%s\" \"it\" {\n%s\n%s\n}\n", s.kind.name, fmt.Sprintf(s.kind.body, value), strings.Join(arguments, "\n"))
}

func (s sinkWorld) declare(arguments ...string) {
	s.configure("%s", s.block("var.value", arguments...))
}

func (s sinkWorld) pinned(pin string) string { return s.kind.pin + " = " + pin }

func (s sinkWorld) holds(want string) {
	s.Helper()
	equal(s.world, "the live value", s.kind.live(s.world), want)
}

func (s sinkWorld) inject(operation string, times int, fault tap.Fault) {
	s.tapOf(s.kind.read).Inject(operation, times, fault)
}

func (s sinkWorld) heal() { s.tapOf(s.kind.read).Heal() }

func (s sinkWorld) revision() string { return s.attribute(s.kind.revision) }

// applied starts a test from a tracking sink that has been applied.
func (s sinkWorld) applied() (value string) {
	s.Helper()
	value = s.setValue()
	s.declare()
	s.apply()
	s.holds(value)
	return value
}

func onSinks(t *testing.T, kinds []sinkKind, test func(sinkWorld)) {
	t.Helper()
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				kind.prepare(w)
				test(sinkWorld{w, kind})
			})
		})
	}
}

// owningSinks create and delete their objects. The Secrets Manager sink only adds versions.
var owningSinks = slices.DeleteFunc(slices.Clone(sinkKinds), func(kind sinkKind) bool { return kind.remove == nil })
