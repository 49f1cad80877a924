//go:build acceptance

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"terraform-provider-mayfly/internal/tool/audit"
)

func TestAuditJobOfTheGuide(t *testing.T) {
	slow(t)
	const job = "../../examples/guides/audit.yml"
	w := alone(t)
	problems, err := exec.CommandContext(w.Context(), stack.Tool("env", "actionlint"), job).CombinedOutput()
	equal(w, "what actionlint says", string(problems), "")
	w.ok(err)

	var workflow struct {
		Permissions map[string]string
		Jobs        struct {
			Audit struct{ Steps []struct{ Run, If string } }
		}
	}
	w.ok(yaml.Unmarshal(must(os.ReadFile(job)), &workflow))
	equal(w, "the right that upload-sarif needs in a private repository", workflow.Permissions["actions"], "read")
	w.write("audit.allow", "")
	secret := w.marker()
	w.write("main.tf", `resource "terraform_data" "it" {
		  input = { DB_PASSWORD = "`+secret+`" }
		}`)

	// A runner starts each step's script with these flags. The Action that installs the commands has a test of its own.
	temp, tools := t.TempDir(), t.TempDir()
	w.ok(os.Symlink(w.workspace.CLI, filepath.Join(tools, "terraform")))
	w.ok(os.Symlink(stack.Binary, filepath.Join(tools, "terraform-provider-mayfly")))
	runStep := func(script string) (output, int) {
		step := exec.CommandContext(w.Context(), "bash", "-eo", "pipefail", "-c", script)
		step.Dir, step.Env = w.workspace.Dir, []string{
			"HOME=" + w.workspace.Env["HOME"], "RUNNER_TEMP=" + temp, "CHECKPOINT_DISABLE=1", "PATH=" + tools + ":" + os.Getenv("PATH"),
		}
		printed, _ := step.CombinedOutput()
		return w.output(string(printed)), step.ProcessState.ExitCode()
	}
	steps := workflow.Jobs.Audit.Steps
	for _, step := range steps[:len(steps)-1] {
		printed, code := runStep(step.Run)
		equal(w, "the exit code after\n"+printed.text, code, 0)
	}
	w.output(w.readFile("audit.sarif")).has(`"ruleId": "suspected"`, `"uri": "main.tf"`).lacks(secret)
	equal(w, "when the gate runs", steps[len(steps)-1].If, "${{ !cancelled() }}")
	gate := steps[len(steps)-1].Run
	printed, code := runStep(gate)
	printed.has("::error file=main.tf,line=2,").lacks(secret)
	equal(w, "the gate's exit code", code, audit.Found)

	_, code = runStep(`terraform-provider-mayfly audit -write-allow audit.allow <"$RUNNER_TEMP/plan.json"; ` + gate)
	equal(w, "the gate's exit code once the finding is allowed", code, audit.Clean)
}
