//go:build acceptance

package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

const ninetyDays = 90 * 24 * time.Hour

// planJustBeforeDue saves a plan, and returns once the values have reached the age. A slow plan gets another try.
func (w *world) planJustBeforeDue(age time.Duration) output {
	for margin := 4 * time.Second; ; margin *= 2 {
		oldest := time.Now()
		for _, date := range regexp.MustCompile(`"changed_at": ?"([^"]+)"`).FindAllStringSubmatch(w.readFile("terraform.tfstate"), -1) {
			oldest = slices.MinFunc([]time.Time{oldest, must(time.Parse(time.RFC3339, date[1]))}, time.Time.Compare)
		}
		due := time.Now().Add(margin).Truncate(time.Second)
		w.ageState(oldest.Add(age).Sub(due))
		if plan := w.plan(); time.Now().Before(due) {
			time.Sleep(time.Until(due))
			return plan
		}
	}
}

// killAt kills an apply once its first call of the operation has landed.
func (w *world) killAt(operation string) {
	w.Helper()
	killable, kill := context.WithCancel(w.Context())
	defer kill()
	w.tapOf(operation).Inject(operation, 1, tap.Unheard(func(x tap.Exchange) {
		kill()
		tap.Silence(x)
	}))
	_, err := w.workspace.Run(killable, "apply", "-auto-approve")
	w.output(fmt.Sprint(err)).has("killed")
	w.mendCutState()
}

func databasePasswordExample(w *world) {
	db := must(stack.StartPostgres(w.Context()))
	w.putParameter("/prod/db/admin-password", w.secret(db.AdminPassword))
	w.createSecret(secretsmanager.CreateSecretInput{Name: new(dbSecret)})
	w.setEnv("TF_VAR_port", db.Port)
	w.setEnv("TF_VAR_sslmode", "disable")
	// inUse logs in with what the Secret holds, which must be what is stored.
	inUse := func() (password string) {
		w.Helper()
		delivered := w.kubeData("db")
		equal(w, "the Secret", delivered, data{"host": w.workspace.Env["TF_VAR_host"], "username": "shop", "password": w.liveMembers(dbSecret)["password"]})
		w.ok(db.LogIn(delivered["host"], delivered["username"], delivered["password"]))
		return delivered["password"]
	}
	applied := func() string {
		w.Helper()
		w.apply()
		return inUse()
	}

	w.setEnv("TF_VAR_host", "127.0.0.1")
	first := applied()

	// The saved plan updates the sink itself, so Terraform plans that again after the value has fallen due.
	w.setEnv("TF_VAR_host", "localhost")
	w.write("main.tf", strings.Replace(w.readFile("main.tf"), "  keep_existing ", "  overwrite = false\n  keep_existing ", 1))
	w.planJustBeforeDue(ninetyDays).has("2 to change").lacks("due for rotation")
	w.applySaved()
	equal(w, "the password after a plan that was saved before it fell due", inUse(), first)

	w.apply().has("due for rotation", "4 changed").lacks("pin it")
	second, secondVersion := inUse(), w.currentVersionOf(dbSecret)
	differs(w, "the password after it fell due", second, first)
	w.refusal(db.LogIn("localhost", "shop", first)).has("password authentication failed")

	outside := w.marker()
	w.putSecret(dbSecret, toJSON(data{"password": outside}))
	equal(w, "the password after an outside rotation", applied(), outside)

	must(w.secretsManager().UpdateSecretVersionStage(w.Context(), &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: new(dbSecret), VersionStage: new("AWSCURRENT"), MoveToVersionId: &secondVersion, RemoveFromVersionId: new(w.currentVersionOf(dbSecret)),
	}))
	equal(w, "the password after a roll-back", applied(), second)

	// The role's provider records the new number even though its update fails, so only the receipt mends the role.
	w.setEnv("TF_VAR_password_revision", "2")
	w.plan()
	w.putParameter("/prod/db/admin-password", w.marker())
	w.fails("apply", planFile).has("password authentication failed")
	w.putParameter("/prod/db/admin-password", db.AdminPassword)
	equal(w, "the Secret while the role has its old password", w.kubeData("db")["password"], second)
	w.ok(db.LogIn("localhost", "shop", second))
	stored := w.liveMembers(dbSecret)["password"]
	w.apply("-refresh=false").has("A receipt was not recorded")
	w.apply().has(noReceipt)
	third := inUse()
	equal(w, "the password that was sent again", third, stored)
	differs(w, "the password after a change of pin", third, second)

	// Each rotation is killed as one of its calls lands: the draft, the swap, and the copy that follows the role.
	for i, operation := range []string{"secretsmanager:PutSecretValue", "secretsmanager:UpdateSecretVersionStage", "kubernetes:PATCH"} {
		w.setEnv("TF_VAR_password_revision", fmt.Sprint(3+i))
		w.killAt(operation)
		before := third
		third = applied()
		differs(w, "the password after a kill at "+operation, third, before)
	}

	// The role is left in state, since its provider will not create one that exists.
	w.run("state", "rm", "mayfly_secretsmanager_secret_data.password", "mayfly_kubernetes_secret.db")
	equal(w, "the password after the sinks' state was lost", applied(), third)
	w.output(w.readFile("terraform.tfstate")).lacks("SCRAM")
}
