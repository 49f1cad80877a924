//go:build acceptance

package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/tool/inventory"
)

// Only a real CLI shows that a state records the ephemeral resources that feed a sink.
func TestInventoryReadsWhatTheCLIsWrite(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure(`
			ephemeral "mayfly_secretsmanager_random_password" "db" {}
			resource "mayfly_kubernetes_secret" "db" {
			  metadata {
			    name      = "db"
			    namespace = %q
			  }
			  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.db.random_password }
			  data_wo_revision = 1
			  rotate_after     = "90d"
			}
			resource "random_password" "root" { length = 20 }
			resource "terraform_data" "database" { triggers_replace = random_password.root.result }
			resource "mayfly_ssm_parameter" "address" {
			  name     = "/address"
			  value_wo = terraform_data.database.id
			}`, w.Namespace)
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.run("apply", "-auto-approve")
		list := func(code int, args ...string) output {
			return w.subcommand(inventory.Command, code, w.readFile("terraform.tfstate"), args...).lacks(w.kubeData("db")["password"])
		}
		list(inventory.InTime, "-max-age", "1d").
			has("yes mayfly_kubernetes_secret.db", w.Namespace+"/db: password", "ephemeral.mayfly_secretsmanager_random_password.db").
			has("writes /address via terraform_data.database").lacks("- yes", "random_password.root")
		list(inventory.Late, "-max-age", "1ns").has("TOO OLD")
	})
}

func TestAMovedValueIsReportedUntilItIsStoredAndExposedUntilItChanges(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("db")})
		w.configure(`resource "random_password" "db" { length = 20 }`)
		w.piped("apply", "-auto-approve")
		const moved = `
			moved {
			  from = random_password.db
			  to   = mayfly_secretsmanager_secret_data.db
			}
			ephemeral "random_password" "db" { length = 20 }
			resource "mayfly_secretsmanager_secret_data" "db" {
			  secret_id        = "db"
			  data_wo          = { password = ephemeral.random_password.db.result }
			  data_wo_revision = %d
			  keep_existing    = true
			  moved_values     = { password = "result" }
			  depends_on       = [terraform_data.first]
			}
			resource "terraform_data" "first" {
			  provisioner "local-exec" { command = "exit %d" }
			}`
		list := func(code int) output {
			return w.subcommand(inventory.Command, code, w.readFile("terraform.tfstate"), "-fail-exposed")
		}
		w.configure(moved, 1, 1)
		w.piped("init")
		w.pipedFails("apply", "-auto-approve")
		for _, document := range []string{w.readFile("terraform.tfstate"), w.piped("show", "-json")} {
			equal(w, "findings while it is carried", places(w.audit(document)), []string{"mayfly_secretsmanager_secret_data.db (private)"})
		}
		list(inventory.Late).has("EXPOSED")

		w.configure(moved, 1, 0)
		w.piped("apply", "-auto-approve")
		equal(w, "findings once it is stored", w.findings(), nil)
		list(inventory.Late).has("db: password from ephemeral.random_password.db EXPOSED", "1 exposed")

		w.configure(moved, 2, 0)
		w.piped("apply", "-auto-approve")
		list(inventory.InTime).has("0 exposed").lacks("EXPOSED")
	})
}
