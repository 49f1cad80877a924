//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"testing"

	"terraform-provider-mayfly/internal/tool/migrate"
)

// This is what allows each of these switches. PostgreSQL's is in the test of two environments.
func TestPeerMigrateSendsNoPasswordUntilItChanges(t *testing.T) {
	w := alone(t)
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.putSecret("theirs", toJSON(data{"username": "shop", "password": "m1" + rand.Text()}))
	w.setEnv("TF_VAR_password", "m1"+rand.Text())
	w.ok(w.workspace.Copy("testdata/databases"))
	w.piped("apply", "-auto-approve")
	// Somebody rotates the stored password, so that the generator's is no longer the cluster's.
	byHand := w.putSecret("cluster", "m1"+rand.Text())
	w.piped("apply", "-auto-approve", "-refresh-only")

	w.AWSTap.Forget()
	w.migrateAndApply()
	w.migrate(migrate.NothingToDo).has("0 moved, 0 left.")
	equal(w, "the passwords sent, and the stored one", append(w.masterPasswords(), w.liveSecret("cluster")), []string{byHand})
	equal(w, "findings", w.findings(), nil)
	w.output(w.piped("plan")).has("No changes.")

	theirs, variable := "m1"+rand.Text(), "m1"+rand.Text()
	w.putSecret("theirs", toJSON(data{"username": "shop", "password": theirs}))
	w.setEnv("TF_VAR_password", variable)
	w.edit("main.tf", "data_wo_revision = 1", "data_wo_revision = 2")
	w.piped("apply", "-auto-approve")
	differs(w, "the stored password", w.liveSecret("cluster"), byHand)
	equal(w, "the passwords sent", slices.Sorted(slices.Values(w.masterPasswords())),
		slices.Sorted(slices.Values([]string{w.liveSecret("cluster"), theirs, variable})))
}

// This is why migrate leaves these two, and shows that its way out sends the right password.
func TestPeerDocumentDBAndRedshiftAreSentAPasswordAtAnyVersion(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"aws_docdb_cluster", "aws_redshift_cluster"} {
		t.Run(kind, func(t *testing.T) {
			w := alone(t)
			w.unsetEnv("TF_LOG", "TF_LOG_PATH")
			declare := func(password string) {
				size := map[string]string{"aws_redshift_cluster": `node_type = "ra3.large"`}[kind]
				w.write("main.tf", fmt.Sprintf("resource %q \"it\" {\ncluster_identifier = \"it\"\nmaster_username = \"shop\"\n%s\n%s\n}", kind, size, password))
			}
			declare(`master_password = "The-1-password"`)
			w.piped("apply", "-auto-approve")
			w.migrate(migrate.NothingToDo).has("master_password_wo_version = 1", "0 moved, 1 left.")
			state := w.readFile("terraform.tfstate")
			for version, want := range []string{"", "The-1-password"} {
				w.AWSTap.Forget()
				w.write("terraform.tfstate", state)
				declare(fmt.Sprintf("master_password_wo = \"The-1-password\"\nmaster_password_wo_version = %d", version))
				_, _ = w.workspace.Run(w.Context(), "apply", "-auto-approve") // moto refuses only one of the empty passwords.
				equal(w, fmt.Sprint("the passwords sent at version ", version), w.masterPasswords(), []string{want})
			}
		})
	}
}
