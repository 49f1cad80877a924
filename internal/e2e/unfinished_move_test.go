//go:build acceptance

package e2e

import (
	"testing"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestRevertingAMoveThatFoundAnEditKeepsTheSecret(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		const metadata = "metadata {\n name = \"it\"\n namespace = var.namespace\n}"
		const before = "resource \"kubernetes_secret_v1\" \"it\" {\n%s\n data = { key = \"live\" }\n}"
		w.configure(before, metadata)
		w.apply()
		uid := w.kubeSecret("it").UID
		w.putParameter("/source", w.marker())
		w.configure(`
			moved {
			  from = kubernetes_secret_v1.it
			  to   = mayfly_kubernetes_secret.it
			}
			ephemeral "mayfly_ssm_parameter" "it" {
			  name     = "/source"
			  wait_for = timestamp()
			}
			resource "mayfly_kubernetes_secret" "it" {
			  %s
			  data_wo = { key = ephemeral.mayfly_ssm_parameter.it.value }
			}`, metadata)
		w.applyFails().has("a move never writes")
		w.configure(before, metadata)
		w.applyFails().has("No apply has checked it", "state rm")
		equal(w, "the Secret's UID", w.kubeSecret("it").UID, uid)
	})
}

func TestATaintedCarrierOfAKeyIsRefusedThoughItsUserIsUnknown(t *testing.T) {
	slow(t)
	m := newMovedKey(alone(t))
	m.Tainted = true
	m.planFails(keyConfig(`"user": `+unknownText), providertest.Options{CreateBeforeDestroy: true}).has(keyCannotGo, "untaint")
}

func TestPlainCatchesUpAfterARefreshThatWasDenied(t *testing.T) {
	w := alone(t)
	w.emptySecret("it")
	d := w.sink("secretsmanager_secret_data")
	const block = `{"secret_id": "it", "data_wo": {"host": "first"}, "data_wo_revision": "1", "plain_keys": ["host"]}`
	d.apply("%s", block)
	w.putSecret("it", toJSON(data{"host": "second"}))
	w.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, tap.Deny)
	d.apply("%s", block)
	w.AWSTap.Heal()
	equal(w, "plain", d.plan("%s", block).Get("plain", "host"), "second")
}

func TestReplacingASecretSparesOtherResourcesKeys(t *testing.T) {
	w := alone(t)
	whole, part := w.sink("kubernetes_secret"), w.sink("kubernetes_secret_data")
	const block = `{"metadata": [{"name": "it", "namespace": %q}], "data_wo": %s%s}`
	whole.apply(block, w.Namespace, `{"user": "shop"}`, "")
	part.apply(block, w.Namespace, `{"password": "generated"}`, `, "data_wo_revision": "1"`)
	whole.planFails(block, w.Namespace, `{"user": "shop"}`, `, "type": "example.com/login"`).has(`deletes "password"`, "overwrite = true")
	plan := whole.plan(block, w.Namespace, `{"user": "shop"}`, `, "type": "example.com/login", "overwrite": true`)
	equal(w, "the plan with overwrite", plan.Action, providertest.Replace)
}
