//go:build acceptance

package e2e

import (
	"testing"

	"terraform-provider-mayfly/internal/tool/migrate"
)

// migrate runs the built provider in the workspace, and returns all that it printed.
func (w *world) migrate(code int, args ...string) output {
	w.Helper()
	return w.subcommand(migrate.Command, code, "", args...)
}

// migrateAndApply makes the one step, and returns what its apply printed.
func (w *world) migrateAndApply() output {
	w.Helper()
	w.migrate(migrate.Stepped, "-write")
	w.migrate(migrate.NothingToDo, "-write")
	w.piped("init")
	return w.applyMove()
}

// applyMove applies, and requires that nothing is replaced or destroyed.
func (w *world) applyMove() output {
	w.Helper()
	return w.output(w.piped("apply", "-auto-approve")).has(" 0 destroyed").lacks("must be replaced", "replaces a live value")
}

// pipedFails returns what a command printed that must fail. Like piped, it does not search for leaks.
func (w *world) pipedFails(args ...string) output {
	w.Helper()
	printed, err := w.workspace.Run(w.Context(), args...)
	equal(w, "it fails after\n"+printed, err != nil, true)
	return w.output(printed)
}

func (w *world) findings() []string {
	w.Helper()
	return places(w.audit(w.readFile("terraform.tfstate")))
}

// hashicorp/kubernetes allows a Secret that is missing and an item that is null, and Mayfly neither.
func TestMigrateAdaptsWhatOnlyThePeerAllows(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.putKubeData("theirs", data{"kept": "by them"})
		w.write("main.tf", `variable "namespace" {}
variable "optional" { default = null }

data "kubernetes_secret_v1" "missing" {
  metadata {
    name      = "missing"
    namespace = var.namespace
  }
}

resource "kubernetes_secret_v1" "it" {
  metadata {
    name      = "it"
    namespace = var.namespace
  }
  immutable = true
  data      = merge({ a = try(data.kubernetes_secret_v1.missing.data["p"], "fallback") }, { b = var.optional })
}

resource "kubernetes_secret_v1" "filled" {
  metadata {
    name      = "filled"
    namespace = var.namespace
  }
  lifecycle { ignore_changes = [data] }
}

resource "kubernetes_secret_v1_data" "extra" {
  metadata {
    name      = "theirs"
    namespace = var.namespace
  }
  data       = { added = kubernetes_secret_v1.it.data.a }
  depends_on = ["kubernetes_secret_v1.it"]
}
`)
		w.piped("apply", "-auto-approve")
		w.putKubeData("filled", data{"by": "hand"})
		w.piped("apply", "-auto-approve", "-refresh-only")
		w.migrateAndApply().has("0 added, 1 changed")
		equal(w, "the Secrets", []data{w.kubeData("it"), w.kubeData("filled"), w.kubeData("theirs")},
			[]data{{"a": "fallback"}, {"by": "hand"}, {"kept": "by them", "added": "fallback"}})
		equal(w, "findings", w.findings(), nil)
		w.output(w.piped("plan")).has("No changes.")
	})
}

func TestMigratePutsTheFilesBackIfAPlanWouldDelete(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		const code = `variable "namespace" {}
variable "extras" { default = 1 }

resource "terraform_data" "extra" { count = var.extras }

resource "kubernetes_secret_v1" "it" {
  metadata {
    name      = "${terraform.workspace}-it"
    namespace = var.namespace
  }
  data = { a = "b" }
}
`
		w.write("main.tf", code)
		w.write("prod.tfvars", "extras = 0")
		w.piped("workspace", "new", "prod")
		w.piped("apply", "-auto-approve")
		lock := w.readFile(".terraform.lock.hcl")
		w.migrateWithCLI(migrate.CouldNotTell, "-write", "--", "-var-file={workspace}.tfvars").has("terraform_data.extra[0]", "put back")
		equal(w, "the files", []string{w.readFile("main.tf"), w.readFile(".terraform.lock.hcl")}, []string{code, lock})
		w.migrateWithCLI(migrate.Stepped, "-write").has("1 moved, 0 left")
	})
}

// migrateWithCLI lets migrate run the workspace's CLI, in the workspace's environment.
func (w *world) migrateWithCLI(code int, args ...string) output {
	w.Helper()
	launcher := *w.workspace
	launcher.CLI = stack.Binary
	command := launcher.Command(w.Context(), append([]string{migrate.Command, "-cli", w.workspace.CLI}, args...)...)
	printed, _ := command.CombinedOutput()
	equal(w, "the exit code after\n"+string(printed), command.ProcessState.ExitCode(), code)
	return w.output(string(printed))
}

// An earlier migrate stored a value in one step, and in a second wrote this code with its moved block.
func TestCodeThatATwoStepMigrationFinishedKeepsItsValue(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.emptySecret("db")
		const code = `%s "random_password" "db" { length = 24 }
			resource "mayfly_secretsmanager_secret_data" "db" {
			  secret_id = "db"
			  data_wo   = { password = %s.db.result }
			  %s
			}`
		w.configure(code, "resource", "random_password", "")
		w.piped("apply", "-auto-approve")
		stored := w.liveMembers("db")
		w.configure(code, "ephemeral", "ephemeral.random_password", "data_wo_revision = 1\nkeep_existing = true")
		w.write("moved.tf", "moved {\nfrom = random_password.db\nto = mayfly_secretsmanager_secret_data.db\n}")
		w.piped("apply", "-auto-approve")
		equal(w, "what is stored", w.liveMembers("db"), stored)
		equal(w, "findings", w.findings(), nil)
		w.output(w.piped("plan")).has("No changes.")
	})
}
