//go:build acceptance

package e2e

import (
	"os/exec"
	"strings"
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
			}`, w.Namespace)
		w.run("apply", "-auto-approve")
		list := func(code int, args ...string) output {
			command := exec.CommandContext(w.Context(), stack.Binary, append([]string{inventory.Command}, args...)...)
			command.Stdin = strings.NewReader(w.readFile("terraform.tfstate"))
			printed, _ := command.CombinedOutput()
			equal(w, "the exit code after\n"+string(printed), command.ProcessState.ExitCode(), code)
			return w.output(string(printed)).lacks(w.kubeData("db")["password"])
		}
		list(inventory.InTime, "-max-age", "1d").
			has("yes mayfly_kubernetes_secret.db", w.Namespace+"/db: password", "ephemeral.mayfly_secretsmanager_random_password.db").
			lacks("- yes")
		list(inventory.Late, "-max-age", "1ns").has("TOO OLD")
	})
}
