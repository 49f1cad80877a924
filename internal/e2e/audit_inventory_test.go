//go:build acceptance

package e2e

import (
	"testing"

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
