//go:build acceptance

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

const (
	notStoredYet = "has not been stored yet"
	// carryingBlock takes the secret's ID and more members.
	carryingBlock = `{"secret_id": %q, "data_wo": {"password": "generated anew"}, "data_wo_revision": "1", "keep_existing": true%s}`
)

func (w *world) emptySecret(name string) string {
	return w.createSecret(secretsmanager.CreateSecretInput{Name: &name})
}

// carrier is a sink that has just been moved from a generator with these attributes.
func (w *world) carrier(generator string, attributes data) *driven {
	d := w.sink("secretsmanager_secret_data")
	w.ok(d.Move(w.Context(), w.inProcess(""), generator, toJSON(attributes)))
	return d
}

func TestAMoveStoresTheGeneratorsOwnValue(t *testing.T) {
	w := alone(t)
	password := w.marker()
	d := w.carrier("random_password", data{"id": "none", "result": password})
	moved := d.State().Get("changed_at")

	plan := d.plan(carryingBlock, providertest.Unknown, "")
	equal(w, "the plan", []string{string(plan.Action), plan.Get("number"), plan.Get("version_id"), d.State().Get("carrying")},
		[]string{"update", providertest.Unknown, providertest.Unknown, "true"})
	arn := w.emptySecret("it")
	w.ok(d.carryOut(plan, carryingBlock, arn, ""))
	equal(w, "the secret", w.liveMembers("it"), data{"password": password})
	w.output(d.Stored()).lacks(password)

	number := d.State().Get("number")
	equal(w, "the next plan", d.apply(carryingBlock, arn, "").Action, providertest.NoOp)
	d.apply(carryingBlock, arn, `, "rotate_after": "90d"`)
	state := d.State()
	equal(w, "the state", []string{state.Get("number"), state.Get("changed_at"), state.Get("carrying"), state.Get("exposed")},
		[]string{number, moved, "false", "true"})

	d.apply(strings.Replace(carryingBlock, `"1"`, `"2"`, 1), arn, "")
	equal(w, "the rotated secret", w.liveMembers("it"), data{"password": "generated anew"})
	differs(w, "changed_at", d.State().Get("changed_at"), moved)
	equal(w, "exposed", d.State().Get("exposed"), "false")
}

func TestEachKeyOfAMoveNeedsAnAnswer(t *testing.T) {
	w := alone(t)
	w.emptySecret("it")
	old := data{"id": "none", "result": w.marker(), "bcrypt_hash": w.marker()}
	d := w.carrier("random_password", old)
	const block = `{"secret_id": "it", "data_wo": {"password": "new", "bcrypt_hash": "new"}%s}`
	d.planFails(block, "").has("has no pin", "data_wo_revision")
	const pinned = `, "data_wo_revision": "1"`
	d.planFails(block, pinned).has(`no value for "password"`, "moved_values", `"result"`)
	d.planFails(block, pinned+`, "moved_values": {"password": "hex"}`).has(`no value for "password"`)
	d.planFails(block, pinned+`, "moved_values": {"password": "result", "pasword": "result"}`).has(`not declared: "pasword"`)
	d.planFails(`{"secret_id": "it", "data_wo": {}%s}`, pinned).has("declares no key")

	d.apply(block, pinned+`, "moved_values": {"password": "result"}`)
	equal(w, "the secret", w.liveMembers("it"), data{"password": old["result"], "bcrypt_hash": old["bcrypt_hash"]})
	w.AWSTap.Forget()
	d.apply(block, pinned)
	equal(w, "writes once moved_values is dropped", len(w.AWSTap.Calls("secretsmanager:PutSecretValue")), 0)
}

func TestAMoveRefusesAKeyThatHoldsAnotherValue(t *testing.T) {
	w := alone(t)
	password, theirs := w.marker(), data{"password": w.marker()}
	w.putSecret("it", toJSON(theirs))
	d := w.carrier("random_string", data{"result": password})
	d.planFails(carryingBlock, "it", "").has("another value than the moved one", "overwrite = true")
	w.refusal(d.carryOut(d.plan(carryingBlock, providertest.Unknown, ""), carryingBlock, "it", "")).has("another value than the moved one")
	equal(w, "the secret", w.liveMembers("it"), theirs)
	d.apply(carryingBlock, "it", `, "overwrite": true`)
	equal(w, "the secret", w.liveMembers("it"), data{"password": password})
}

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJ4Xq0kT7mVbN2cR8yLw5hZp1uGf3dEa6sKo9iBnMxQt\n"

func TestPlainKeysAreKnownInAMoveAndNeverSecret(t *testing.T) {
	w := alone(t)
	w.emptySecret("it")
	d := w.carrier("tls_private_key", data{"private_key_pem": w.marker(), "public_key_openssh": publicKey})
	const block = `{"secret_id": "it", "data_wo": {"private_key_pem": "x", "public_key_openssh": %q}, "data_wo_revision": %q, "plain_keys": [%s]%s}`
	const public = `"public_key_openssh"`
	d.planFails(block, "new", "1", `"private_key_pem"`, "").has("looks like a secret's")
	d.planFails(block, "new", "1", `"other"`, "").has("does not declare")
	equal(w, "plain in the plan of the move", d.apply(block, "new", "1", public, "").Get("plain", "public_key_openssh"), publicKey)
	equal(w, "the next plan", d.apply(block, "new", "1", public, "").Action, providertest.NoOp)

	d.apply(block, "new", "2", public, "")
	equal(w, "plain after a rotation", d.State().Get("plain", "public_key_openssh"), "new")
	w.putSecret("it", toJSON(data{"private_key_pem": "y", "public_key_openssh": "outside"}))
	equal(w, "plain after a rotation elsewhere", d.apply(block, "new", "2", public, "").Get("plain", "public_key_openssh"), "outside")

	token := w.secret("ghp_" + "Zq8Xv3Lm9Kd2Rt7Yb4Nc6Wf1Hs5Jg0PaUe3o")
	w.putSecret("it", toJSON(data{"private_key_pem": "y", "public_key_openssh": token}))
	d.applyFails(block, "new", "2", public, "").has("looks like a secret's")
	w.output(d.Stored()).lacks(token)
}

// generated returns an attribute of each instance of the generators in state, by address.
func (w *world) generated(attribute string) data {
	var state struct {
		Resources []struct {
			Type      string
			Instances []struct {
				Key        string `json:"index_key"`
				Attributes map[string]json.RawMessage
			}
		}
	}
	w.ok(json.Unmarshal([]byte(w.readFile("terraform.tfstate")), &state))
	values := data{}
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			var value string
			if json.Unmarshal(instance.Attributes[attribute], &value) == nil {
				values[resource.Type+"."+instance.Key] = value
			}
		}
	}
	return values
}

func TestACarriedValueSurvivesFailureRevertAndTaint(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		const before = `
			resource "random_password" "db" {
			  for_each = toset(["a", "b"])
			  length   = 32
			}`
		const after = `
			moved {
			  from = random_password.db
			  to   = mayfly_secretsmanager_secret_data.db
			}
			ephemeral "random_password" "db" {
			  for_each = toset(["a", "b"])
			  length   = 32
			}
			resource "terraform_data" "secret" {
			  for_each = toset(["a", "b"])
			  input    = each.key
			}
			resource "mayfly_secretsmanager_secret_data" "db" {
			  for_each         = toset(["a", "b"])
			  secret_id        = terraform_data.secret[each.key].output
			  data_wo          = { password = ephemeral.random_password.db[each.key].result }
			  data_wo_revision = 1
			  keep_existing    = true
			  lifecycle { create_before_destroy = %v }
			}`
		const b = `mayfly_secretsmanager_secret_data.db["b"]`
		w.configure(before)
		w.apply()
		old := w.generated("result")
		w.emptySecret("a")
		w.emptySecret("b")
		// The state still holds the values, so only the console and the log can be searched.
		showsNoValue := func(printed output) output {
			w.Helper()
			w.output(printed.text+w.log).lacks(old["random_password.a"], old["random_password.b"])
			return printed
		}

		w.configure(after, false)
		w.AWSTap.Inject("secretsmanager:PutSecretValue", tap.Always, func(x tap.Exchange) {
			if strings.Contains(string(x.Body), ":secret:b-") {
				tap.Deny(x)
			} else {
				x.Pass()
			}
		})
		showsNoValue(w.plan()).has("2 to add, 2 to change, 0 to destroy")
		showsNoValue(w.fails("apply", planFile))
		w.AWSTap.Heal()
		if w.isTerraform() { // OpenTofu 1.11 refuses a refresh-only plan that has an ephemeral resource.
			showsNoValue(w.apply("-refresh-only"))
		}

		w.configure(before)
		showsNoValue(w.applyFails()).has(notStoredYet, "state rm")
		for _, createsFirst := range []bool{true, false} {
			w.configure(after, createsFirst)
			showsNoValue(w.applyFails("-replace=" + b)).has(notStoredYet)
			w.run("taint", b)
			showsNoValue(w.applyFails()).has(notStoredYet, "untaint")
			if !createsFirst {
				showsNoValue(w.applyFails("-refresh=false")).has(notStoredYet)
			}
			w.run("untaint", b)
		}
		showsNoValue(w.apply()).has("0 added, 1 changed, 0 destroyed")

		for _, key := range []string{"a", "b"} {
			equal(w, "secret "+key, w.liveMembers(key), data{"password": w.secret(old["random_password."+key])})
		}
		backups := must(filepath.Glob(filepath.Join(w.workspace.Dir, "*.backup")))
		for _, file := range append(backups, filepath.Join(w.workspace.Dir, planFile)) {
			w.ok(os.Remove(file))
		}
		w.planIsEmpty()
		w.output(w.readFile("terraform.tfstate")).lacks(fmt.Sprintf("%q: true", "carrying"))
	})
}

func TestACarriedValueIsExposedUntilEachOfItsKeysHasChanged(t *testing.T) {
	w := alone(t)
	w.emptySecret("it")
	old := data{"result": w.marker(), "bcrypt_hash": w.marker()}
	d := w.carrier("random_password", old)
	const block = `{"secret_id": "it", "data_wo": {"result": "new", "bcrypt_hash": "new"}, "data_wo_revision": "1"}`
	d.apply("%s", block)
	for _, step := range []struct{ result, exposed string }{{old["result"], "true"}, {"rotated", "false"}} {
		w.putSecret("it", toJSON(data{"result": step.result, "bcrypt_hash": "hashed again"}))
		d.apply("%s", block)
		equal(w, "exposed", d.State().Get("exposed"), step.exposed)
	}
}

const carriedPassword = `
	ephemeral "random_password" "it" { length = 32 }
	resource "mayfly_secretsmanager_secret_data" "it" {
	  secret_id        = "it"
	  data_wo          = { password = ephemeral.random_password.it.result }
	  data_wo_revision = 1
	}
	moved {
	  from = random_password.it
	  to   = mayfly_secretsmanager_secret_data.%s
	}
	%s`

// oldPassword applies a generator that has yet to be moved, and returns its value.
func (w *world) oldPassword() string {
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.emptySecret("it")
	w.configure(`resource "random_password" "it" { length = 32 }`)
	w.apply()
	return w.generated("result")["random_password."]
}

func TestAWorkspaceThatIsBehindAMoveAndARenameKeepsItsValue(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		old := w.oldPassword()
		w.configure(carriedPassword, "first", "moved {\n from = mayfly_secretsmanager_secret_data.first\n to = mayfly_secretsmanager_secret_data.it\n}")
		w.apply()
		equal(w, "the secret", w.liveMembers("it"), data{"password": old})
	})
}

func TestACarriedValuesGeneratorMayNotFeedAnotherPinnedSink(t *testing.T) {
	slow(t)
	w := alone(t)
	w.oldPassword()
	w.configure(carriedPassword, "it", `resource "mayfly_kubernetes_secret" "copy" {
	  metadata { name = "copy" }
	  data_wo          = { password = ephemeral.random_password.it.result }
	  data_wo_revision = 1
	}`)
	w.fails("plan").has("would disagree for good")
}
