//go:build acceptance

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sink/sinktest"
)

// sinkKind describes a sink, so that one suite can run over all of them. The
// resource is named "it", and so is its object unless the sink shares that.
type sinkKind struct {
	name     string
	body     string // with %s for the value
	json     string // the same, with %[1]q for the value and %[2]q for the namespace
	pin      string
	revision string // the attribute that a write changes
	// metadata is an argument whose change updates the sink without touching the value.
	metadata string

	read, create, update, delete string // operations

	traits  sinktest.Traits
	service func(service) sinktest.Service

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
		read: "kubernetes:GET", create: "kubernetes:POST", update: "kubernetes:PATCH", delete: "kubernetes:DELETE",
		traits:   sinktest.Traits{Value: "data_wo", PeerType: "kubernetes_secret_v1", Keyed: true, Owns: true},
		service:  func(s service) sinktest.Service { return kubeService{s} },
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
		read: "ssm:GetParameter", create: "ssm:PutParameter", update: "ssm:PutParameter", delete: "ssm:DeleteParameter",
		traits:   sinktest.Traits{Value: "value_wo", PeerType: "aws_ssm_parameter", Owns: true, Versioned: true},
		service:  func(s service) sinktest.Service { return parameterService{s} },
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
		traits:   sinktest.Traits{Value: "secret_string_wo", PeerType: "aws_secretsmanager_secret_version", Overwrites: true, Versioned: true},
		service:  func(s service) sinktest.Service { return secretService{s} },
		prepare:  func(w *world) { w.createSecret(secretsmanager.CreateSecretInput{Name: new("it")}) },
		importID: func(*world) string { return "it" },
		live:     func(w *world) string { return w.liveSecret("it") },
		put:      func(w *world, value string) { w.putSecret("it", value) },
	},
	{
		name: "secretsmanager_secret_data", pin: "data_wo_revision", revision: "version_id",
		body: "secret_id = \"shared\"\n data_wo = { key = %s }",
		json: `{"secret_id": "shared", "data_wo": {"key": %[1]q}}`,
		read: "secretsmanager:GetSecretValue", create: "secretsmanager:PutSecretValue", update: "secretsmanager:UpdateSecretVersionStage",
		traits:   sinktest.Traits{Value: "data_wo", Keyed: true, Versioned: true},
		service:  func(s service) sinktest.Service { return secretService{s} },
		prepare:  func(w *world) { w.createSecret(secretsmanager.CreateSecretInput{Name: new("shared")}) },
		importID: func(*world) string { return "shared" },
		live:     func(w *world) string { return w.liveMembers("shared")["key"] },
		put:      func(w *world, value string) { w.putSecret("shared", toJSON(data{"key": value})) },
	},
	{
		name: "kubernetes_secret_data", pin: "data_wo_revision", revision: "revision",
		body: "metadata {\n name = \"shared\"\n namespace = var.namespace\n}\n data_wo = { key = %s }",
		json: `{"metadata": [{"name": "shared", "namespace": %[2]q}], "data_wo": {"key": %[1]q}}`,
		read: "kubernetes:GET", create: "kubernetes:PATCH", update: "kubernetes:PATCH", delete: "kubernetes:PATCH",
		traits:   sinktest.Traits{Value: "data_wo", PeerType: "kubernetes_secret_v1_data", Keyed: true, RemovesKeys: true},
		service:  func(s service) sinktest.Service { return kubeService{s} },
		prepare:  func(w *world) { w.putKubeData("shared", data{}) },
		importID: func(w *world) string { return w.Namespace + "/shared" },
		live:     func(w *world) string { return w.kubeData("shared")["key"] },
		put:      func(w *world, value string) { w.putKubeData("shared", data{"key": value}) },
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

// allSinks is a world with every sink in one configuration, so that one command tries them all.
type allSinks struct {
	*world
	each []sinkWorld
}

func onAllSinks(t *testing.T, kinds []sinkKind, test func(allSinks)) {
	t.Helper()
	onBoth(t, withAllSinks(kinds, test))
}

func withAllSinks(kinds []sinkKind, test func(allSinks)) func(*world) {
	return func(w *world) {
		all := allSinks{world: w}
		for _, kind := range kinds {
			kind.prepare(w)
			all.each = append(all.each, sinkWorld{w, kind})
		}
		test(all)
	}
}

// declare configures each sink with the text that block returns for it, and then more.
func (a allSinks) declare(block func(sinkWorld) string, more ...string) {
	var config []string
	for _, s := range a.each {
		config = append(config, block(s))
	}
	a.configure("%s", strings.Join(append(config, more...), "\n"))
}

// with gives each sink var.value, the pin unless it is "", and more arguments.
func with(pin string, arguments ...string) func(sinkWorld) string {
	return func(s sinkWorld) string {
		if pin == "" {
			return s.block("var.value", arguments...)
		}
		return s.block("var.value", append([]string{s.kind.pin + " = " + pin}, arguments...)...)
	}
}

func (a allSinks) hold(want string) {
	a.Helper()
	for _, s := range a.each {
		equal(a.world, "the live value of "+s.kind.name, s.kind.live(a.world), want)
	}
}

// allChange is the plan that updates every sink.
func (a allSinks) allChange() string {
	return fmt.Sprintf("0 to add, %d to change, 0 to destroy", len(a.each))
}

// everySink is a count in a CLI's summary, such as "5 to add".
func everySink(outcome string) string {
	return fmt.Sprint(len(sinkKinds), " ", outcome)
}

// owningSinks are the Secret and the parameter, which create and delete their objects.
var owningSinks = sinkKinds[:2]

// driven is one resource that a test drives in this process, as Terraform would.
type driven struct {
	*providertest.Resource

	w *world
	// provider is the provider's block, as for inProcess.
	provider string
	options  providertest.Options
}

func (w *world) sink(name string) *driven {
	return &driven{Resource: &providertest.Resource{Type: "mayfly_" + name}, w: w}
}

func (d *driven) tryPlan(format string, args ...any) (*providertest.Plan, error) {
	return d.Plan(d.w.Context(), d.w.inProcess(d.provider), fmt.Sprintf(format, args...), d.options)
}

func (d *driven) plan(format string, args ...any) *providertest.Plan {
	d.w.Helper()
	plan, err := d.tryPlan(format, args...)
	d.w.ok(err)
	return plan
}

func (d *driven) carryOut(plan *providertest.Plan, format string, args ...any) error {
	_, err := d.Apply(d.w.Context(), d.w.inProcess(d.provider), plan, fmt.Sprintf(format, args...))
	return err
}

// apply returns the plan that it carried out.
func (d *driven) apply(format string, args ...any) *providertest.Plan {
	d.w.Helper()
	plan := d.plan(format, args...)
	d.w.ok(d.carryOut(plan, format, args...))
	return plan
}

func (d *driven) planFails(format string, args ...any) output {
	d.w.Helper()
	_, err := d.tryPlan(format, args...)
	return d.w.refusal(err)
}

func (d *driven) applyFails(format string, args ...any) output {
	d.w.Helper()
	return d.w.refusal(d.carryOut(d.plan(format, args...), format, args...))
}
