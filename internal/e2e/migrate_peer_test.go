//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/tool/migrate"
)

// migrateAndApply makes one step, and returns what its apply printed.
func (w *world) migrateAndApply() output {
	w.Helper()
	w.migrate(migrate.Stepped, "-write")
	w.migrate(migrate.CouldNotTell, "-write").has("lags the configuration")
	w.piped("init")
	w.piped("fmt", "-check", "-diff", "-recursive")
	w.piped("validate")
	return w.output(w.piped("apply", "-auto-approve")).lacks("must be replaced", "will be replaced", "replaces a live value")
}

// missedStepFails tries to apply today's configuration to a state from before the first step.
func (w *world) missedStepFails(oldState string) {
	w.Helper()
	w.write("missed.tfstate", oldState)
	w.migrate(migrate.CouldNotTell, "-state", "terraform.tfstate", "-state", "missed.tfstate").has("missed.tfstate: it lags")
	printed, err := w.workspace.Run(w.Context(), "apply", "-auto-approve", "-state=missed.tfstate")
	equal(w, "the apply fails", err != nil, true)
	w.output(printed).has("missed a step").lacks("Creating...", "Modifying...", "Destroying...")
	equal(w, "the state of that workspace", w.readFile("missed.tfstate"), oldState)
	w.ok(os.Remove(filepath.Join(w.workspace.Dir, "missed.tfstate")))
}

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
			w.ok(db.LogIn("127.0.0.1", "auditor", all["prod password"]))
			return all
		}
		before, firstState := live(), w.readFile("terraform.tfstate")

		for range 2 {
			w.migrateAndApply()
			equal(w, "the live values", live(), before)
		}
		w.migrate(migrate.NothingToDo).lacks("Left for a person")
		equal(w, "findings", places(w.audit(w.readFile("terraform.tfstate"))), nil)
		w.output(w.piped("plan")).has("No changes.").lacks("Warning")
		w.missedStepFails(firstState)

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
