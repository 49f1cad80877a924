//go:build acceptance && peer

package e2e

import (
	"archive/zip"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

// masterPasswords returns those that RDS has been sent since the last call.
func (w *world) masterPasswords() (sent []string) {
	for _, call := range w.AWSTap.Calls("") {
		if form, _ := url.ParseQuery(string(call.Body)); form.Has("MasterUserPassword") {
			sent = append(sent, form.Get("MasterUserPassword"))
		}
	}
	w.AWSTap.Forget()
	return sent
}

func TestPeerDatabaseGetsItsPasswordAndSharesTheSecret(t *testing.T) {
	onBoth(t, func(w *world) {
		// The peer's own log is large, and is not searched.
		w.setEnv("TF_LOG_PROVIDER_AWS", "off")
		w.useExample("rds-password")
		// moto gives every cluster an empty block that AWS does not.
		w.write("moto_override.tf", "resource \"aws_rds_cluster\" \"main\" {\n lifecycle { ignore_changes = [scaling_configuration] }\n}")
		w.apply()
		stored := w.liveMembers(dbSecret)
		equal(w, "the passwords sent", w.masterPasswords(), []string{stored["password"]})
		w.output(stored["host"]).has("shop.cluster-", ".rds.amazonaws.com")
		w.planIsEmpty()

		w.write("main.tf", strings.Replace(w.readFile("main.tf"), "    username = ", "    dbname = \"shop\"\n    username = ", 1))
		w.apply().has(oneUpdate)
		w.planIsEmpty()
		equal(w, "the passwords sent for a neighbouring key", w.masterPasswords(), nil)

		w.ageState(ninetyDays)
		w.AWSTap.Inject("rds:ModifyDBCluster", 1, tap.Refuse(http.StatusBadRequest, "AccessDenied", "not today"))
		w.applyFails().has("due for rotation", "not today")
		w.masterPasswords()
		rotated := w.liveMembers(dbSecret)["password"]
		differs(w, "the stored password", rotated, stored["password"])
		// The peer records the new number even though its update failed.
		w.apply("-refresh=false").has("A receipt was not recorded")
		w.apply().has(noReceipt).lacks("aws_secretsmanager_secret.db will")
		equal(w, "the stored password", w.liveMembers(dbSecret)["password"], rotated)
		equal(w, "the passwords sent again", w.masterPasswords(), []string{rotated})
		w.planIsEmpty()
		w.auditsClean()
	})
}

func TestPeerWorkloadsAreGivenTheSecretsName(t *testing.T) {
	w := alone(t)
	w.setEnv("TF_LOG_PROVIDER_AWS", "off")
	w.useRecipe("by-name")
	w.putSecret(dbSecret, toJSON(data{"password": w.marker()}))
	var code strings.Builder
	w.ok(zip.NewWriter(&code).Close())
	w.write("shop.zip", code.String())
	w.write("role.tf", `resource "aws_iam_role" "shop" {
	  name               = "shop"
	  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }] })
	}`)
	w.setEnv("TF_VAR_role_arn", w.RoleARN("shop"))
	w.apply().has("4 added")
	w.planIsEmpty()
	w.auditsClean()
}
