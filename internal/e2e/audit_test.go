//go:build acceptance

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/tool/audit"
)

// finding is an entry of what audit -json prints.
type finding struct {
	Address, Attribute, Reason, Fix string
	CopyOf                          string `json:"copy_of"`
}

// audit runs in this process, and requires that it could tell.
func (w *world) audit(document string) []finding {
	w.Helper()
	var stdout, stderr strings.Builder
	code := audit.Run([]string{"-json"}, strings.NewReader(document), &stdout, &stderr)
	equal(w, "what the audit complains of", strings.TrimPrefix(stderr.String(), "audit: warning: standard input holds no resources\n"), "")
	var report struct{ Findings []finding }
	w.ok(json.Unmarshal([]byte(stdout.String()), &report))
	equal(w, "the audit's exit code", code, min(len(report.Findings), 1)*audit.Found)
	return report.Findings
}

// places gives each finding as "address attribute", and a copy's origin after " < ".
func places(findings []finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.TrimSuffix(f.Address+" "+f.Attribute+" < "+f.CopyOf, " < "))
	}
	return lines
}

// piped returns what a command sends down a pipe. Unlike run, it does not search for leaks.
func (w *world) piped(args ...string) string {
	w.Helper()
	w.init()
	stdout, err := w.workspace.Command(w.Context(), args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%v: %w\n%s", args, err, failed.Stderr)
	}
	w.ok(err)
	return string(stdout)
}

// auditsClean requires no finding in the state, and none in the plan that was saved last.
func (w *world) auditsClean() {
	w.Helper()
	equal(w, "findings in the state", places(w.audit(w.readFile("terraform.tfstate"))), nil)
	equal(w, "findings in the saved plan", places(w.audit(w.piped("show", "-json", planFile))), nil)
}

// auditWithBinary runs the built provider in the workspace, and returns all that it printed.
func (w *world) auditWithBinary(code int, stdin string, args ...string) output {
	w.Helper()
	return w.subcommand(audit.Command, code, stdin, args...)
}

// subcommand runs the provider's binary in the workspace. It must exit with the given code.
func (w *world) subcommand(name string, code int, stdin string, args ...string) output {
	w.Helper()
	command := exec.CommandContext(w.Context(), stack.Binary, append([]string{name}, args...)...)
	command.Dir, command.Stdin = w.workspace.Dir, strings.NewReader(stdin)
	printed, _ := command.CombinedOutput()
	equal(w, "the exit code after\n"+string(printed), command.ProcessState.ExitCode(), code)
	return w.output(string(printed))
}

func TestAuditReadsWhatTheCLIsWrite(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		token := w.marker()
		w.setEnv("TF_VAR_token", token)
		w.write("app/main.tf", `
			variable "password" {}
			resource "terraform_data" "it" {
			  input = { url = "mysql://shop:${var.password}@db", engine = "mysql" }
			}`)
		w.write("main.tf", `
			terraform {
			  backend "local" {}
			}
			variable "token" { sensitive = true }
			resource "random_password" "db" {
			  length  = 24
			  special = false
			}
			resource "terraform_data" "keyed" {
			  for_each = toset([nonsensitive(var.token)])
			}
			module "app" {
			  source   = "./app"
			  for_each = toset(["a.b"])
			  password = random_password.db.result
			}
			output "checksum" { value = nonsensitive(md5(random_password.db.result)) }
			output "token" {
			  value     = var.token
			  sensitive = true
			}`)
		w.auditWithBinary(audit.Clean, w.piped("show", "-json")).has("0 findings, 0 resources read.")
		w.piped("apply", "-auto-approve")
		w.piped("plan", "-out="+planFile)

		want := []string{
			`module.app["a.b"].terraform_data.it input.url < random_password.db.result`,
			`module.app["a.b"].terraform_data.it output.url < random_password.db.result`,
			"output.checksum value < random_password.db.result",
			"output.token value",
			"random_password.db bcrypt_hash",
			"random_password.db result",
			"terraform_data.keyed[(secret)] (key) < output.token.value",
		}
		equal(w, "the state file", places(w.audit(w.readFile("terraform.tfstate"))), want)
		equal(w, "show -json", places(w.audit(w.piped("show", "-json"))), want)
		w.auditWithBinary(audit.Found, w.piped("state", "pull")).has("7 findings, 3 resources read.").lacks(token)

		// A plan has the variable too, which is where the token came from.
		want[3], want[6] = "output.token value < var.token.value", "terraform_data.keyed[(secret)] (key) < var.token.value"
		equal(w, "show -json of the plan", places(w.audit(w.piped("show", "-json", planFile))), append(want, "var.token value"))

		w.auditWithBinary(audit.CouldNotTell, "", planFile).has("binary plan file", "show -json FILE")
		w.auditWithBinary(audit.CouldNotTell, "", ".terraform/terraform.tfstate").has("note of the backend", "state pull")
	})
}

func TestAuditRefusesWhatOpenTofuEncrypted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, stack.Tool("env", "tofu"))
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.write("main.tf", `
		terraform {
		  encryption {
		    key_provider "pbkdf2" "it" {
		      passphrase = "long enough to be accepted"
		      iterations = 200000
		    }
		    method "aes_gcm" "it" { keys = key_provider.pbkdf2.it }
		    state { method = method.aes_gcm.it }
		    plan { method = method.aes_gcm.it }
		  }
		}
		output "it" { value = "mysql://shop:pw@db" }`)
	w.piped("plan", "-out="+planFile)
	w.piped("apply", planFile)
	for _, file := range []string{"terraform.tfstate", planFile} {
		w.auditWithBinary(audit.CouldNotTell, "", file).has("encrypted by OpenTofu", "tofu show -json")
	}
	equal(w, "what the message says to run", places(w.audit(w.piped("show", "-json"))), []string{"output.it value"})
	equal(w, "state pull", places(w.audit(w.piped("state", "pull"))), []string{"output.it value"})
}
