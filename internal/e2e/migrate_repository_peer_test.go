//go:build acceptance && peer

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/leakscan"
	"terraform-provider-mayfly/internal/tool/migrate"
)

// The repository has two environments, a shared module, a linked provider file, and a Terragrunt unit in another account.
func TestPeerMigrateTakesAWholeRepositoryToZero(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH", "KUBE_CONFIG_PATH")
		w.ok(os.CopyFS(w.workspace.Dir, os.DirFS("testdata/repository")))
		other, _ := w.otherAccount()
		for name, value := range map[string]string{
			"OTHER_KEY": other.Admin.AccessKey, "OTHER_SECRET": other.Admin.SecretKey, "OTHER_URL": other.AWSURL,
			"TF_VAR_host": w.KubeURL, "TF_VAR_authority": stack.Cluster.Serving.Certificate, "TF_VAR_first_token": stack.Cluster.Token,
			"TG_TF_PATH": w.workspace.CLI, "TG_NON_INTERACTIVE": "true", "TG_NO_COLOR": "true", "TG_TF_FORWARD_STDOUT": "true",
		} {
			w.setEnv(name, value)
		}
		in := func(dir, cli string) *world {
			there, workspace := *w, *w.workspace
			workspace.Dir, workspace.CLI = filepath.Join(workspace.Dir, dir), cli
			there.workspace, there.initialised = &workspace, false
			return &there
		}
		roots := []*world{in("envs/prod", w.workspace.CLI), in("live/audit", stack.Tool("env", "terragrunt")), in("envs/staging", w.workspace.CLI)}
		for _, root := range roots {
			root.piped("apply", "-auto-approve")
		}
		live := func() []string {
			return []string{w.liveParameter("/prod"), other.liveParameter("/audit"), w.liveParameter("/staging"), w.kubeData("prod")["password"]}
		}
		before := live()
		equal(w, "the unit's parameter in the ambient account", w.liveParameter("/audit"), "")

		if w.isTerraform() {
			w.migrateWithCLI(migrate.Stepped, "-recursive", "-write").has("not planned", "live/audit", "4 moved, 0 left.")
		} else {
			roots[0], roots[2] = roots[2], roots[0]
			in(".", roots[1].workspace.CLI).migrateWithCLI(migrate.Stepped, "-recursive", "-write").has("not planned", "envs/prod", "4 moved, 0 left.")
		}
		w.migrate(migrate.NothingToDo, "-recursive")
		w.unsetEnv("TF_VAR_first_token")
		for _, root := range roots {
			root.piped("init")
			root.applyMove()
			equal(w, "findings", root.findings(), nil)
			equal(w, "values in the state", leakscan.Places{"state": []byte(root.readFile("terraform.tfstate"))}.Search(before...), nil)
			root.output(root.piped("plan")).has("No changes.")
		}
		equal(w, "the live values", live(), before)
	})
}
