//go:build acceptance && peer

package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/tap"
	"terraform-provider-mayfly/internal/tool/migrate"
	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

func TestPeerMigrateChangesNoValueThatItCannotSee(t *testing.T) {
	w := alone(t)
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.write("main.tf", `variable "key" { default = "" }
variable "role" { default = null }
variable "profile" { default = "" }

provider "aws" {
  profile = var.profile
  assume_role { role_arn = var.role }
}

resource "random_password" "users" {
  for_each = toset(["a", "b"])
  length   = 24
  special  = false
}

resource "aws_ssm_parameter" "users" {
  for_each = random_password.users
  name     = "/${each.key}"
  type     = "SecureString"
  value    = random_password.users[each.key].result
  key_id   = var.key
  tags     = { team = "shop", none = var.role }
}

resource "aws_secretsmanager_secret" "key" {
  name = "key"
}

resource "aws_secretsmanager_secret_version" "key" {
  secret_id     = aws_secretsmanager_secret.key.id
  secret_string = "changeme"
}

resource "aws_ssm_parameter" "placeholder" {
  name  = "/placeholder"
  type  = "SecureString"
  value = "dummy-value"
  lifecycle { ignore_changes = [value] }
}

resource "aws_ssm_parameter" "url" {
  name  = "/url"
  type  = "SecureString"
  value = "https://${aws_ssm_parameter.placeholder.value}@shop"
}
`)
	w.piped("apply", "-auto-approve")
	filled := w.putParameter("/placeholder", "m"+rand.Text())
	w.piped("apply", "-auto-approve")
	w.migrate(migrate.Stepped, "-write").has(" 0 left.")
	w.piped("init")
	live := func() []string {
		return []string{w.liveParameter("/a"), w.liveParameter("/b"), w.liveParameter("/placeholder"), w.liveParameter("/url"), w.liveSecret("key")}
	}
	// A move that needs no update must show none, since an update puts off the data sources that wait for it.
	w.output(w.piped("plan")).lacks("placeholder will be updated", "url will be updated", "key will be updated")

	// Mayfly reaches another account than the peer does.
	other, _ := w.otherAccount()
	w.write("other_override.tf", fmt.Sprintf(
		"provider \"mayfly\" {\n access_key = %q\n secret_key = %q\n endpoints {\n ssm = %q\n secretsmanager = %[3]q\n sts = %[3]q\n}\n}",
		other.Admin.AccessKey, other.Admin.SecretKey, other.AWSURL))
	w.pipedFails("plan").has(w.Account.ID).lacks("mayfly_ssm_parameter.url will be created")
	w.write("other_override.tf", "")

	// Somebody puts the real key in after migrate has run.
	w.putSecret("key", "m"+rand.Text())
	before := live()
	w.pipedFails("apply", "-auto-approve").has("mayfly_secretsmanager_secret_version.key", "ignore_changes")
	w.edit("main.tf", `secret_string_wo = "changeme"`, "secret_string_wo = \"changeme\"\nlifecycle { ignore_changes = [secret_string_wo] }")

	// One instance is stored, and the other is not.
	var puts atomic.Int64
	w.AWSTap.Inject("secretsmanager:PutSecretValue", tap.Always, func(x tap.Exchange) {
		if puts.Add(1) == 1 {
			x.Pass()
		} else {
			tap.Deny(x)
		}
	})
	w.pipedFails("apply", "-auto-approve")
	w.AWSTap.Heal()
	w.applyMove()
	equal(w, "the live values", live(), before)
	equal(w, "the placeholder", before[2], filled)
	equal(w, "findings", w.findings(), nil)
	w.output(w.piped("plan")).has("No changes.")
}

// The provider's own tests stop a move at every call. This stops one with a database in it, under the real CLIs.
func TestPeerMigrateLosesNothingWhenItsApplyStops(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.write("main.tf", databaseAndCopy)
		w.piped("apply", "-auto-approve")
		password := w.liveParameter("/default")
		w.migrate(migrate.Stepped, "-write")
		migrated := w.readFile("main.tf")
		w.piped("init")
		w.AWSTap.Forget()

		const sink = "mayfly_secretsmanager_secret_data.db_password"
		reactions := []func(){
			func() {
				w.write("main.tf", databaseAndCopy)
				w.pipedFails("apply", "-auto-approve").has("state rm")
				w.write("main.tf", migrated)
			},
			func() {
				w.piped("taint", sink)
				w.pipedFails("apply", "-auto-approve").has("carr")
				w.piped("untaint", sink)
			},
			func() { w.piped("apply", "-auto-approve", "-target=aws_secretsmanager_secret.db_password") },
		}
		chance := mathrand.New(mathrand.NewPCG(uint64(len(w.Name())), 0)) //nolint:gosec // It has to be repeatable.
		chance.Shuffle(len(reactions), func(i, j int) { reactions[i], reactions[j] = reactions[j], reactions[i] })
		for i, react := range reactions {
			killable, kill := context.WithCancel(w.Context())
			stops := []tap.Fault{tap.Deny, func(x tap.Exchange) { kill(); tap.Silence(x) }, tap.Unheard(tap.Deny)}
			w.AWSTap.Inject("secretsmanager:PutSecretValue", tap.Always, stops[i])
			_, err := w.workspace.Run(killable, "apply", "-auto-approve")
			kill()
			w.AWSTap.Heal()
			equal(w, "the apply stops", err != nil, true)
			react()
		}
		w.applyMove()
		equal(w, "the copy, and the passwords sent", append(w.masterPasswords(), w.liveParameter("/default")), []string{password})
		for _, backup := range must(filepath.Glob(filepath.Join(w.workspace.Dir, "*.backup"))) {
			w.ok(os.Remove(backup))
		}
		w.secret(password)
		w.setEnv("TF_LOG", "TRACE")
		w.setEnv("TF_LOG_PATH", logFile)
		w.setEnv("TF_LOG_PROVIDER_AWS", "off")
		w.planIsEmpty()
	})
}

// The way out that migrate gives, followed to the letter.
func TestPeerMigrateMovesAValueThatConfiguresAProviderWithTarget(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		const use = "user_agent = [random_password.db.result]"
		w.write("main.tf", databaseAndCopy)
		w.piped("apply", "-auto-approve")
		w.write("second.tf", "provider \"aws\" {\n alias = \"second\"\n "+use+"\n}\ndata \"aws_caller_identity\" \"me\" { provider = aws.second }")
		password := w.liveParameter("/default")
		w.migrate(migrate.Stepped).has("configures a provider", "1 moved, 2 left.")
		w.migrateAndApply()

		w.edit("second.tf", use, "user_agent = null")
		w.migrate(migrate.Stepped, "-write").has("2 moved, 0 left.")
		w.edit("second.tf", "null", "[ephemeral.mayfly_secretsmanager_secret_version.db_password.values.password]")
		w.AWSTap.Forget()
		w.piped("apply", "-auto-approve", "-target=random_password.db", "-target=mayfly_secretsmanager_secret_data.db_password")
		w.applyMove()
		equal(w, "the copy, and the passwords sent", append(w.masterPasswords(), w.liveParameter("/default")), []string{password})
		equal(w, "findings", w.findings(), nil)
	})
}

// A CLI takes seconds to load hashicorp/aws, so this has the results of migrate's own tests, and many more, in one root.
func TestPeerMigrateWritesValidCode(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.ok(migratetest.Generate(1, 80).Write(w.workspace.Dir))
		w.migrate(migrate.Stepped, "-write")
		needs := map[string]string{"database": `warehouse_password = "x"`, "issued": `apple_key = "x"`, "pinned": `token = "x"`}
		for _, after := range must(filepath.Glob("../tool/migrate/testdata/*/after/main.tf")) {
			name := filepath.Base(filepath.Dir(filepath.Dir(after)))
			w.ok(os.CopyFS(filepath.Join(w.workspace.Dir, "cases", name), os.DirFS(filepath.Dir(after))))
			w.write("case_"+name+".tf", fmt.Sprintf("module %q {\n source = \"./cases/%[1]s\"\n %s\n}", name, needs[name]))
		}
		printed := w.piped("validate")
		isOurs := func(warning string) bool {
			return strings.Contains(warning, "mayfly") && !strings.Contains(warning, "eprecated")
		}
		equal(w, "a warning of ours in\n"+printed, slices.ContainsFunc(strings.Split(printed, "Warning: ")[1:], isOurs), false)
	})
}
