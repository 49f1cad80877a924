//go:build acceptance

package e2e

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// declareSecret configures a Secret named "it", with more metadata and arguments.
func (w *world) declareSecret(metadata string, arguments ...string) {
	w.configure(`
		resource "mayfly_kubernetes_secret" "it" {
		  metadata {
		    name      = "it"
		    namespace = var.namespace
		    %s
		  }
		  %s
		}`, metadata, strings.Join(arguments, "\n"))
}

func TestEitherPinWritesBothMapsAndNewKeysNeedANewPin(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		const maps = "data_wo = { text = var.value }\nbinary_data_wo = { binary = base64encode(var.value) }"
		for _, pins := range []string{"data_wo_revision = 1\nbinary_data_wo_revision = 1", "data_wo_revision = 2\nbinary_data_wo_revision = 1", "data_wo_revision = 2\nbinary_data_wo_revision = 2"} {
			value := w.setValue()
			w.declareSecret("", maps, pins)
			w.apply()
			equal(w, "the Secret", w.kubeData("it"), data{"text": value, "binary": value})
		}
		w.declareSecret("", "data_wo = { text = var.value, added = var.value }", "data_wo_revision = 2\nbinary_data_wo_revision = 2")
		w.fails("plan").has(`its pin has not: "added", "binary"`, "Change `data_wo_revision`")
	})
}

func TestBadContentFailsThePlanAndCreatesNothing(t *testing.T) {
	onBoth(t, func(w *world) {
		w.setValue()
		w.declareSecret("", `data_wo = { gone = null, "${var.value} x" = "y" }`, `binary_data_wo = { blob = "!${var.value}" }`)
		w.applyFails().has(`The value of "gone" in `+"`data_wo` is null", `The value of "blob" in `+"`binary_data_wo` is not base64", "Key 2 of `data_wo`")
		equal(w, "requests", len(w.KubeTap.Calls("")), 0)
	})
}

func TestWhatOtherWritersAddIsKept(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		value := w.setValue()
		w.declareSecret("labels = { app = \"shop\", old = \"x\" }\nannotations = { old = \"x\" }", `data_wo = { kept = var.value, dropped = "x" }`)
		w.apply()
		w.kube("PATCH", "/api/v1/NS/secrets/it", `{"metadata": {"labels": {"theirs": "1"}, "annotations": {"theirs": "1"}}, "stringData": {"theirs": "1"}}`)
		w.planIsEmpty()

		// One more key arrives between our read and our write.
		w.KubeTap.Inject("kubernetes:PATCH", 1, func(x tap.Exchange) {
			w.putKubeData("it", data{"racing": "1"})
			x.Pass()
		})
		w.declareSecret(`labels = { app = "store" }`, `data_wo = { kept = var.value }`)
		w.apply()
		live := w.kubeSecret("it")
		equal(w, "the data", w.kubeData("it"), data{"kept": value, "theirs": "1", "racing": "1"})
		equal(w, "the labels", live.Labels, data{"app": "store", "theirs": "1"})
		equal(w, "the annotations", slices.Sorted(maps.Keys(live.Annotations)), []string{"mayfly.terraform.local/owner", "mayfly.terraform.local/revision", "theirs"})

		w.kube("PATCH", "/api/v1/NS/secrets/it", `{"metadata": {"labels": {"app": null}}}`)
		revision := w.attribute("revision")
		w.apply().has(oneUpdate)
		equal(w, "the repaired label", w.kubeSecret("it").Labels["app"], "store")
		equal(w, "the revision after a change of labels", w.attribute("revision"), revision)
	})
}

func TestServiceAccountTokenSecretPlansClean(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.kube("POST", "/api/v1/NS/serviceaccounts", `{"metadata": {"name": "robot"}}`)
		const tokenType = `type = "kubernetes.io/service-account-token"`
		w.declareSecret(`annotations = { "kubernetes.io/service-account.name" = "robot" }`, tokenType)
		w.apply()
		differs(w, "the token", w.secret(w.kubeData("it")["token"]), "")
		w.planIsEmpty()

		w.declareSecret(`annotations = { "kubernetes.io/service-account.name" = "nobody" }`, tokenType)
		w.applyFails("-replace=mayfly_kubernetes_secret.it").has("Check that the service account exists")
	})
}

func TestImmutableSecretIsReplacedAndNeverWrittenTo(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		const immutable = "immutable = true\ndata_wo = { key = var.value }"
		w.setValue()
		w.declareSecret("", immutable)
		w.apply()
		revision := w.attribute("revision")

		value := w.setValue()
		w.apply().has(oneReplace)
		equal(w, "the Secret", w.kubeData("it"), data{"key": value})
		differs(w, "the revision", w.attribute("revision"), revision)

		// A rotation after a plan for labels alone.
		w.declareSecret(`labels = { a = "b" }`, immutable)
		w.plan().has(oneUpdate)
		w.setValue()
		w.fails("apply", planFile).has("It is immutable", "Plan again")
		equal(w, "the Secret after the refusal", w.kubeData("it"), data{"key": value})
		equal(w, "its labels", len(w.kubeSecret("it").Labels), 0)
		w.apply().has(oneReplace)

		w.setValue()
		w.plan("-refresh=false").has(oneReplace)
		w.KubeTap.Inject("", tap.Always, tap.Deny)
		w.fails("plan").has("It is immutable", "pin it")
		w.KubeTap.Heal()

		w.declareSecret("", "immutable = true", `data_wo = { key = timestamp() }`)
		w.plan().has(oneReplace)
	})
}

func TestFieldsThatCannotChangeReplaceTheSecret(t *testing.T) {
	slow(t)
	w := alone(t)
	const content = `data_wo = { username = "shop" }`
	w.declareSecret("", content)
	w.apply()
	w.declareSecret("", content, "immutable = true")
	w.apply().has(oneUpdate)
	equal(w, "immutable", w.kubeSecret("it").Immutable, true)
	w.declareSecret("", content)
	w.apply().has(oneReplace)
	w.declareSecret("", content, `type = "kubernetes.io/basic-auth"`)
	w.apply().has(oneReplace)
	w.setEnv("TF_VAR_namespace", "absent")
	w.applyFails().has(oneReplace, `Namespace "absent" does not exist.`)
}

func TestEqualSecretFromAnotherWriterIsNotAdopted(t *testing.T) {
	w := alone(t)
	w.putKubeData("it", data{"key": w.setValue()})
	w.declareSecret("", `data_wo = { key = var.value }`)
	w.applyFails().has("already exists")
	equal(w, "its annotations", len(w.kubeSecret("it").Annotations), 0)
}

func TestSecretRestoredFromABackupIsStillOurs(t *testing.T) {
	w := alone(t)
	w.declareSecret("", `data_wo = { key = "x" }`)
	w.apply()
	backup := w.kubeSecret("it")
	backup.UID, backup.ResourceVersion, backup.ManagedFields = "", "", nil
	w.kube("DELETE", "/api/v1/NS/secrets/it", "")
	w.kube("POST", "/api/v1/NS/secrets", "%s", toJSON(backup))
	w.planIsEmpty()
	w.destroy()
	equal(w, "Secrets left", len(w.kubeSecrets()), 0)
}

func TestResentCreateMakesOneGeneratedSecret(t *testing.T) {
	w := alone(t)
	sink := providertest.Steps{Provider: w.inProcess(""), Name: "kubernetes_secret"}
	w.KubeTap.Inject("kubernetes:POST", 1, tap.Unheard(tap.Reset))
	_, err := sink.Apply(w.Context(), fmt.Sprintf(`{"metadata": [{"generate_name": "it-", "namespace": %q}]}`, w.Namespace))
	w.ok(err)
	equal(w, "Secrets", len(w.kubeSecrets()), 1)
}

func TestMoveFromThePeerKeepsTheSecretAndDropsItsPlaintext(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		// The peer stores this in state, so it becomes a marker only after the move.
		value := "m" + rand.Text()
		w.configure(`
			resource "kubernetes_secret_v1" "old" {
			  metadata {
			    name      = "it"
			    namespace = var.namespace
			    labels    = { app = "shop" }
			  }
			  data = { kept = %q, dropped = "x" }
			}`, value)
		w.apply()
		uid := w.kubeSecret("it").UID

		w.setEnv("TF_VAR_value", value)
		w.write("moved.tf", "moved {\n from = kubernetes_secret_v1.old\n to = mayfly_kubernetes_secret.it\n}")
		w.declareSecret(`labels = { app = "shop" }`, `data_wo = { kept = var.value, dropped = "x" }`)
		w.apply("-backup=-").has("has moved to", "0 to add, 0 to change, 0 to destroy")
		w.secret(value)
		_ = os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate.backup"))

		w.declareSecret(`labels = { app = "shop" }`, `data_wo = { kept = var.value }`)
		w.apply().has(oneUpdate)
		equal(w, "the Secret", w.kubeData("it"), data{"kept": value})
		equal(w, "its UID", w.kubeSecret("it").UID, uid)
	})
}

func TestQuietPlanReadsEachSecretOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		w.declareSecret("", `data_wo = { key = "x" }`)
		w.apply()
		w.KubeTap.Forget()
		w.planIsEmpty()
		equal(w, "requests", len(w.KubeTap.Calls("")), 1)
	})
}
