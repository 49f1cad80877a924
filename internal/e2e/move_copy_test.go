//go:build acceptance

package e2e

import (
	"fmt"
	"testing"

	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/tool/inventory"
)

func TestAMoveFromAnotherAccountOrRegionFailsAndNamesIt(t *testing.T) {
	old := alone(t)
	ambient, value := newWorld(t, ""), old.marker()
	for _, kind := range sinkKinds {
		if kind.name != "ssm_parameter" && kind.name != "secretsmanager_secret_version" {
			continue
		}
		// The ambient account has a namesake, which is no more the object than a missing one is.
		kind.put(old, value)
		kind.put(ambient, value)
		state := kind.service(service{old, kind}).PeerState("it")
		elsewhere := old.sink(kind.name)
		elsewhere.provider = `"region": "us-west-2"`
		for _, d := range []*driven{ambient.sink(kind.name), elsewhere} {
			old.ok(d.Move(old.Context(), d.w.inProcess(d.provider), kind.traits.PeerType, state))
			d.planFails("%s", fmt.Sprintf(kind.json, value, "")).has("account " + old.Account.ID + ", region " + sandbox.Region)
		}
	}
}

func TestAMovedImmutableSecretOfUnknownValueIsCheckedAndNeverReplaced(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		const metadata = "metadata {\n name = \"it\"\n namespace = var.namespace\n}\n immutable = true"
		w.configure("resource \"kubernetes_secret_v1\" \"it\" {\n%s\n data = { key = \"in state\" }\n}", metadata)
		w.apply()
		uid := w.kubeSecret("it").UID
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
		w.putParameter("/source", w.marker())
		for range 2 {
			w.applyFails().has(oneUpdate, "move_checked", "a move never writes").lacks("known after apply")
		}
		w.putParameter("/source", "in state")
		w.apply().has(oneUpdate)
		equal(w, "the Secret", []string{string(w.kubeSecret("it").UID), w.attribute("exposed")}, []string{string(uid), "true"})
	})
}

func TestAMovedSecretIsExposedUntilEveryKeyThatIsNoSettingHasChanged(t *testing.T) {
	slow(t)
	w := alone(t)
	const secret = "resource %q \"it\" {\n metadata {\n name = \"it\"\n namespace = var.namespace\n}\n" +
		"%s = { DB_USER = \"shop\", api_key = %q, bob = %q }\n}"
	w.configure(secret, "kubernetes_secret_v1", "data", "first-key", "Summer2024!")
	w.apply()
	w.write("moved.tf", "moved {\n from = kubernetes_secret_v1.it\n to = mayfly_kubernetes_secret.it\n}")
	w.configure(secret, "mayfly_kubernetes_secret", "data_wo", "first-key", "Summer2024!")
	w.apply()
	for _, step := range []struct {
		bob, want string
		code      int
	}{{"Summer2024!", "EXPOSED: bob Older", inventory.Late}, {"Winter2025!", " 0 exposed", inventory.InTime}} {
		w.configure(secret, "mayfly_kubernetes_secret", "data_wo", "second-key", step.bob)
		w.apply()
		w.subcommand(inventory.Command, step.code, "", "-fail-exposed", "terraform.tfstate").has(step.want)
	}
}

func TestAMovedJSONValueStaysExposedIfOnlyItsSettingsChange(t *testing.T) {
	w := alone(t)
	password := w.marker()
	value := toJSON(data{"host": "a", "password": password})
	arn := w.emptySecret("it")
	w.putSecret("it", value)
	d := w.sink("secretsmanager_secret_version")
	w.ok(d.Move(w.Context(), w.inProcess(""), "aws_secretsmanager_secret_version",
		toJSON(data{"secret_id": "it", "arn": arn, "version_id": w.currentVersionOf("it"), "secret_string": value})))
	const block = `{"secret_id": "it", "secret_string_wo": %q}`
	d.apply(block, value)

	d.apply(block, toJSON(data{"host": "b", "password": password}))
	equal(w, "exposed with a new host", d.State().Get("exposed"), "true")
	value = toJSON(data{"host": "b", "port": "5432", "password": password})
	w.putSecret("it", value)
	d.apply(block, value)
	equal(w, "exposed with a port from elsewhere", d.State().Get("exposed"), "true")
	d.apply(block, toJSON(data{"host": "b", "password": w.marker()}))
	equal(w, "exposed with a new password", d.State().Get("exposed"), "false")
}
