//go:build acceptance

package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	smtypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// The contract has the promises that every store keeps. These are the ones that need a real CLI or one store.

func TestPreventDestroyHoldsForAPinnedParameter(t *testing.T) {
	alwaysOnBoth(t, func(w *world) {
		declare := func(late, name string) {
			w.configure(`
				resource "terraform_data" "name" { input = %q }
				resource "mayfly_ssm_parameter" "it" {
				  name             = %s
				  value_wo         = var.value
				  value_wo_version = 1
				  lifecycle { prevent_destroy = true }
				}`, late, name)
		}
		first := w.setValue()
		declare("/old", "terraform_data.name.output")
		w.apply()
		w.setValue()
		declare("/old", `"/new"`)
		w.applyFails("-refresh=false").has("needs a replacement", "left untouched")
		declare("/new", "terraform_data.name.output")
		w.applyFails().has("replace_triggered_by", "needs a replacement", "left untouched")
		w.fails("plan").has("prevent_destroy")
		equal(w, "the parameters", []string{w.liveParameter("/old"), w.liveParameter("/new")}, []string{first, ""})
	})
}

func TestPinnedSecretThatGoesWithItsNamespaceIsMadeAgain(t *testing.T) {
	onBoth(t, func(w *world) {
		declare := func(generation int) {
			w.configure(`
				resource "terraform_data" "namespace" {
				  input            = var.namespace
				  triggers_replace = %d
				}
				resource "mayfly_kubernetes_secret" "it" {
				  metadata {
				    name      = "it"
				    namespace = terraform_data.namespace.output
				  }
				  data_wo          = { key = var.value }
				  data_wo_revision = 1
				}`, generation)
		}
		w.setValue()
		declare(1)
		w.apply()
		second := w.setValue()
		declare(2)
		w.plan().has("made anew", "1 to change")
		// The sandbox runs no controller that would empty a deleted namespace.
		w.kube("DELETE", "/api/v1/NS/secrets/it", "")
		w.applySaved()
		equal(w, "the Secret", w.kubeData("it"), data{"key": second})
	})
}

func TestWholeValueWarnsOfTheKeysThatItDrops(t *testing.T) {
	w := alone(t)
	const whole = `{"secret_id": "shared", "secret_string_wo": "{\"host\":\"db\"}"}`
	w.createSecret(secretsmanager.CreateSecretInput{Name: new("shared")})
	version := w.sink("secretsmanager_secret_version")
	version.apply(whole)
	w.sink("secretsmanager_secret_data").apply(`{"secret_id": "shared", "data_wo": {"password": %q}, "data_wo_revision": "1"}`, w.marker())
	w.output(version.plan(whole).Warnings).has(`This plan removes "password"`).lacks(`"host"`)
}

func TestTrackedKeyNeverUndoesAnAutomaticRotation(t *testing.T) {
	w := alone(t)
	const config = `{"secret_id": "shared", "data_wo": {"host": %q, "password": "first"}%s}`
	w.createSecret(secretsmanager.CreateSecretInput{Name: new("shared")})
	sink := w.sink("secretsmanager_secret_data")
	sink.apply(config, "one", "")
	must(w.secretsManager().RotateSecret(w.Context(), &secretsmanager.RotateSecretInput{
		SecretId: new("shared"), RotationRules: &smtypes.RotationRulesType{AutomaticallyAfterDays: new(int64(30))},
	}))
	w.putSecret("shared", toJSON(data{"host": "one", "password": "first", "theirs": "x"}))
	sink.apply(config, "two", "")

	rotated := data{"host": "three", "password": "rotated"}
	saved := sink.plan(config, "three", "")
	w.putSecret("shared", toJSON(rotated))
	w.refusal(sink.carryOut(saved, config, "three", "")).has("automatic rotation", `changed "password"`)
	sink.planFails(config, "three", "").has("automatic rotation", `changed "password"`, "data_wo_revision", "overwrite = true")
	equal(w, "the secret", w.liveMembers("shared"), rotated)
	sink.apply(config, "three", `, "overwrite": true`)
	equal(w, "the password", w.liveMembers("shared")["password"], "first")
}

func TestDataTypeChangesInPlaceWhereSSMAllowsIt(t *testing.T) {
	w := alone(t)
	const config = `{"name": "/it", "type": "String", "value_wo": %q, "value_wo_version": "1", "data_type": %q%s}`
	sink := w.sink("ssm_parameter")
	sink.apply(config, "1", "text", "")
	equal(w, "the action", sink.apply(config, "2", "integer", "").Action, providertest.Update)
	sink.planFails(config, "2", "json", `, "tier": "Standard"`).has("needs the advanced tier")
	w.output(sink.plan(config, "2", "json", "").Warnings).has("needs the advanced tier")
	equal(w, "the action", sink.apply(config, "2", "json", `, "tier": "Advanced"`).Action, providertest.Update)
	equal(w, "the parameter", []string{w.liveParameter("/it"), *w.describeParameter("/it").DataType}, []string{"1", "json"})
	equal(w, "the action for an image", sink.plan(config, "ami-1", "aws:ec2:image", "").Action, providertest.Replace)
}

func TestWaitingForOtherWritersIsInsideTheTimeout(t *testing.T) {
	w := alone(t)
	w.putKubeData("shared", data{})
	const writers, config = 16, `{"metadata": [{"name": "shared", "namespace": %q}], "data_wo": {"key%d": "x"}}`
	p, sinks, plans := w.inProcess(`"timeout": "3s"`), make([]*driven, writers), make([]*providertest.Plan, writers)
	for i := range sinks {
		sinks[i] = w.sink("kubernetes_secret_data")
		plans[i] = must(sinks[i].Plan(w.Context(), w.inProcess(""), fmt.Sprintf(config, w.Namespace, i), providertest.Options{}))
	}
	w.KubeTap.Inject("kubernetes:PATCH", tap.Always, tap.Silence)
	failures := make([]error, writers)
	var group sync.WaitGroup
	for i, sink := range sinks {
		group.Go(func() { _, failures[i] = sink.Apply(w.Context(), p, plans[i], fmt.Sprintf(config, w.Namespace, i)) })
	}
	group.Wait()
	if gaveUp := strings.Count(fmt.Sprint(failures), "still working on the same object"); gaveUp < writers/2 {
		t.Fatalf("only %d writers gave up waiting: %v", gaveUp, failures)
	}
}

func TestDestroyLeavesAKeyThatTheSecretCannotBeWithout(t *testing.T) {
	w := alone(t)
	for name, c := range map[string]struct {
		then, why string
		left      data
	}{
		"login":  {`{}`, "kubernetes.io/basic-auth", data{"username": "shop"}},
		"frozen": {`{"immutable": true}`, "immutable", data{"username": "shop", "password": "x"}},
	} {
		w.kube("POST", "/api/v1/NS/secrets", `{"metadata": {"name": %q}, "type": "kubernetes.io/basic-auth", "stringData": {"username": "shop"}}`, name)
		sink := w.sink("kubernetes_secret_data")
		sink.apply(`{"metadata": [{"name": %q, "namespace": %q}], "data_wo": {"username": "shop", "password": "x"}}`, name, w.Namespace)
		w.kube("PATCH", "/api/v1/NS/secrets/"+name, "%s", c.then)
		warnings, err := sink.Apply(w.Context(), w.inProcess(""), sink.plan(""), "")
		w.ok(err)
		w.output(warnings).has(`"username"`, c.why)
		equal(w, "the Secret", w.kubeData(name), c.left)
	}
}

func TestGuestCannotReplaceItsHostsSecret(t *testing.T) {
	w := alone(t)
	const config = `{"metadata": [{"name": "it", "namespace": %q}], "data_wo": {"key": "x"}, "keep_existing": true, "data_wo_revision": %q, "immutable": true%s}`
	guest := w.sink("kubernetes_secret")
	w.sink("kubernetes_secret").apply(config, w.Namespace, "1", "")
	guest.apply(config, w.Namespace, "1", "")
	guest.planFails(config, w.Namespace, "2", "").has("only a guest", "import")
	guest.planFails(config, w.Namespace, "1", `, "rotate_after": "90d"`).has("An immutable Secret cannot rotate by age")
}

func TestQuietPlanWithAnAgeMakesOneCall(t *testing.T) {
	t.Parallel()
	for _, kind := range sinkKinds {
		t.Run(kind.name, func(t *testing.T) {
			w := alone(t)
			kind.prepare(w)
			config := strings.TrimSuffix(fmt.Sprintf(kind.json, w.marker(), w.Namespace), "}") + fmt.Sprintf(`, %q: "1", "rotate_after": "90d"}`, kind.pin)
			sink := w.sink(kind.name)
			sink.apply("%s", config)
			sink.Set("changed_at", time.Now().Add(-time.Hour).UTC().Format(time.RFC3339))
			w.AWSTap.Forget()
			w.KubeTap.Forget()
			equal(w, "the action", sink.plan("%s", config).Action, providertest.NoOp)
			equal(w, "calls", len(w.AWSTap.Calls(""))+len(w.KubeTap.Calls("")), 1)
		})
	}
}
