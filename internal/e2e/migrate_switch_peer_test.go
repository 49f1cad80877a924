//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-mayfly/internal/tool/migrate"
	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

// This is what marks RDS's two switches as tested. PostgreSQL's is in the test of two environments.
func TestPeerMigrateSwitchesRDSPasswordsInPlace(t *testing.T) {
	w := alone(t)
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	password := w.putParameter("/db", "m"+rand.Text())
	w.write("main.tf", `data "aws_ssm_parameter" "db" {
  name = "/db"
}

resource "aws_db_instance" "it" {
  engine            = "postgres"
  instance_class    = "db.t4g.micro"
  allocated_storage = 20
  username          = "shop"
  password          = data.aws_ssm_parameter.db.value
}

resource "aws_rds_cluster" "it" {
  engine          = "aurora-postgresql"
  master_username = "shop"
  master_password = data.aws_ssm_parameter.db.value
}
`)
	w.piped("apply", "-auto-approve")
	w.AWSTap.Forget()
	w.migrate(migrate.Stepped).has("The same password will be sent again")
	w.migrateAndApply().has("0 added, 2 changed, 0 destroyed")
	for _, operation := range []string{"rds:ModifyDBInstance", "rds:ModifyDBCluster"} {
		calls := w.AWSTap.Calls(operation)
		equal(w, "calls of "+operation, len(calls), 1)
		equal(w, "the password is sent again", must(url.ParseQuery(string(calls[0].Body))).Get("MasterUserPassword") == password, true)
	}
	equal(w, "findings", places(w.audit(w.readFile("terraform.tfstate"))), nil)
	w.migrate(migrate.NothingToDo)
}

// A CLI takes seconds to load hashicorp/aws, so this has many small configurations in one.
func TestPeerGeneratedConfigurationsValidate(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.ok(migratetest.Generate(1, 80).Write(w.workspace.Dir))
		for range 2 {
			w.ok(migratetest.Apply(w.workspace.Dir, nil))
			w.migrate(migrate.Stepped, "-write")
			w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate")))
			w.initialised = false
			w.output(w.piped("validate")).lacks("Warning")
		}
	})
}
