//go:build acceptance

package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/tool/migrate"
)

// migrate runs the built provider in the workspace, and returns all that it printed.
func (w *world) migrate(code int, args ...string) output {
	w.Helper()
	return w.subcommand(migrate.Command, code, "", args...)
}

// The first step needs hashicorp/aws, so here a person has written it. The Secret
// is immutable, so the second step would replace it if its plan did not know the value.
func TestMigrateSwapsAGeneratorAndReplacesNothing(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("db")})
		w.write("versions.tf", sandbox.Requirements)
		w.write("main.tf", `variable "namespace" {}

resource "random_password" "db" {
  for_each = toset(["db"])
  length   = 24
}

resource "mayfly_secretsmanager_secret_data" "db" {
  for_each  = toset(["db"])
  secret_id = each.key
  data_wo   = { password = random_password.db[each.key].result }
}

resource "mayfly_kubernetes_secret" "db" {
  metadata {
    name      = "db"
    namespace = var.namespace
  }
  immutable = true
  data_wo   = { password = random_password.db["db"].result }
}
`)
		w.piped("apply", "-auto-approve")
		stored := w.liveMembers("db")
		w.migrate(migrate.Stepped, "-write")
		w.output(w.piped("apply", "-auto-approve")).has("0 added, 1 changed, 1 destroyed")
		equal(w, "what is stored", w.liveMembers("db"), stored)
		equal(w, "what is delivered", w.kubeData("db"), stored)
		equal(w, "findings", places(w.audit(w.readFile("terraform.tfstate"))), nil)
		w.migrate(migrate.NothingToDo)
	})
}
