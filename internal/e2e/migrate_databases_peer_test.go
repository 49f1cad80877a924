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

// This is why migrate leaves a DocumentDB cluster, and shows that the way out works.
func TestPeerDocumentDBCannotSwitchWithoutSendingItsPassword(t *testing.T) {
	w := alone(t)
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	const cluster = "resource \"aws_docdb_cluster\" \"it\" {\n master_username = \"shop\"\n %s\n}"
	w.write("main.tf", fmt.Sprintf(cluster, `master_password = "the-password"`))
	w.piped("apply", "-auto-approve")
	w.migrate(migrate.NothingToDo).has("master_password_wo_version = 1", "0 moved, 1 left.")
	w.AWSTap.Forget()
	w.write("main.tf", fmt.Sprintf(cluster, "master_password_wo = \"the-password\"\n master_password_wo_version = 0"))
	w.pipedFails("apply", "-auto-approve")
	w.edit("main.tf", "version = 0", "version = 1")
	w.applyMove()
	equal(w, "the passwords sent", w.masterPasswords(), []string{"", "the-password"})
}
