//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/tool/migrate"
)

func TestPeerMigrateTakesTwoEnvironmentsToZero(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		db := must(stack.StartPostgres(w.Context()))
		w.setEnv("TF_VAR_port", db.Port)
		w.setEnv("PGPASSWORD", db.AdminPassword)
		w.putSecret("shared/vendor", toJSON(data{"token": "m" + rand.Text(), "reporter": "m" + rand.Text()}))
		w.ok(w.workspace.Copy("testdata/migrate"))
		w.piped("apply", "-auto-approve")

		// Others change three values, and the configuration must not undo that.
		w.putParameter("/by-hand", "m"+rand.Text())
		w.putSecret("seeded", "m"+rand.Text())
		w.putKubeData("filled", data{"first": "m" + rand.Text(), "added": "m" + rand.Text()})
		w.piped("apply", "-auto-approve", "-refresh-only")

		west := ssm.NewFromConfig(w.Direct, func(o *ssm.Options) { o.Region = "us-west-2" })
		auditor := func(all data) string { return all["prod password"] }
		live := func() data {
			w.Helper()
			all := data{"by hand": w.liveParameter("/by-hand"), "seeded": w.liveSecret("seeded")}
			all["standby"] = *must(west.GetParameter(w.Context(), &ssm.GetParameterInput{Name: new("/standby/0"), WithDecryption: new(true)})).Parameter.Value
			for _, secret := range w.kubeSecrets() {
				all[secret.Name+" UID"] = string(secret.UID)
				for key, value := range secret.Data {
					all[secret.Name+" "+key] = string(value)
				}
			}
			for _, name := range []string{"staging", "prod"} {
				version := must(w.secretsManager().GetSecretValue(w.Context(), &secretsmanager.GetSecretValueInput{SecretId: new(name + "/db")}))
				all[name+" version"], all[name+" stored"] = *version.VersionId, *version.SecretString
				w.ok(db.LogIn("127.0.0.1", name, all[name+" password"]))
				w.ok(db.LogIn("127.0.0.1", name+"_reports", w.liveMembers("shared/vendor")["reporter"]))
			}
			w.ok(db.LogIn("127.0.0.1", "auditor", auditor(all)))
			return all
		}
		before := live()
		// A password that the move sent would undo this.
		byHand := "m" + rand.Text()
		w.ok(db.SetPassword("auditor", byHand))
		auditor = func(data) string { return byHand }

		w.migrateAndApply()
		equal(w, "the live values", live(), before)
		w.migrate(migrate.NothingToDo).has("0 moved, 0 left.")
		equal(w, "findings", w.findings(), nil)
		w.output(w.piped("plan")).has("No changes.").lacks("Warning")
		auditor = func(all data) string { return all["prod password"] }

		// The pin was made from the keepers, and the roles must follow both kinds of source.
		w.setEnv("TF_VAR_prod_generation", "2")
		w.putSecret("shared/vendor", toJSON(data{"token": before["prod token"], "reporter": "m" + rand.Text()}))
		w.piped("apply", "-auto-approve")
		after := live()
		differs(w, "the password", after["prod password"], before["prod password"])
		equal(w, "the other environment's password", after["staging password"], before["staging password"])
		for _, name := range []string{"prod stored", "prod config", "all prod"} {
			equal(w, name+" has the new password", strings.Contains(after[name], after["prod password"]), true)
		}
		w.output(w.piped("plan")).has("No changes.")
	})
}

// Each workspace applies the one commit when it gets there, and a new one has nothing to move.
func TestPeerMigrateServesALateWorkspaceAndANewOne(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.write("main.tf", databaseAndCopy)
		for _, name := range []string{"early", "late"} {
			w.piped("workspace", "new", name)
			w.piped("apply", "-auto-approve")
		}
		late := w.liveParameter("/late")
		w.piped("workspace", "select", "early")
		w.migrateAndApply()
		// By the time that the late workspace applies, a later commit has raised the pin.
		w.edit("main.tf", "data_wo_revision = 1", "data_wo_revision = 2")
		w.AWSTap.Forget()
		w.piped("workspace", "select", "late")
		w.applyMove()
		equal(w, "the late workspace's value, and the passwords sent", append(w.masterPasswords(), w.liveParameter("/late")), []string{late})

		w.piped("workspace", "new", "fresh")
		w.piped("apply", "-auto-approve")
		equal(w, "the new database's password", w.masterPasswords(), []string{w.liveParameter("/fresh")})
		for _, name := range []string{"fresh", "late"} {
			w.piped("workspace", "select", name)
			w.output(w.piped("plan")).has("No changes.").lacks("Warning")
			equal(w, "findings", places(w.audit(w.piped("state", "pull"))), nil)
		}

		w.AWSTap.Forget()
		w.edit("main.tf", "data_wo_revision = 2", "data_wo_revision = 3")
		w.piped("apply", "-auto-approve")
		differs(w, "the copy", w.liveParameter("/late"), late)
		equal(w, "the passwords sent", w.masterPasswords(), []string{w.liveParameter("/late")})
	})
}

const databaseAndCopy = `resource "random_password" "db" {
  length  = 24
  special = false
}

resource "aws_rds_cluster" "db" {
  cluster_identifier = terraform.workspace
  engine             = "aurora-postgresql"
  master_username    = "shop"
  master_password    = random_password.db.result

  # moto gives every cluster an empty block that AWS does not.
  lifecycle {
    ignore_changes = [scaling_configuration]
  }
}

resource "aws_ssm_parameter" "db" {
  name  = "/${terraform.workspace}"
  type  = "SecureString"
  value = random_password.db.result
}
`
