//go:build acceptance

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/sandbox"
)

// applyMainJob applies the README's example, and checks the Secret.
func (w *world) applyMainJob() {
	w.Helper()
	want := data{"password": w.marker()}
	w.putSecret("prod/shop/db", toJSON(want))
	w.useExample("json-secret")
	w.apply()
	equal(w, "the Secret", w.kubeData("db"), want)
	w.planIsEmpty()
}

// cloneSource copies what `make install` reads into a new folder, with no history.
func cloneSource(w *world) string {
	clone := w.TempDir()
	w.ok(os.CopyFS(filepath.Join(clone, "internal"), os.DirFS(filepath.Join(stack.Root, "internal"))))
	w.ok(os.CopyFS(filepath.Join(clone, ".github"), os.DirFS(filepath.Join(stack.Root, ".github"))))
	for _, name := range []string{"main.go", "go.mod", "go.sum", "GNUmakefile"} {
		w.ok(os.WriteFile(filepath.Join(clone, name), must(os.ReadFile(filepath.Join(stack.Root, name))), 0o600))
	}
	return clone
}

// runAsUser runs a script as a GitHub runner would, for a user who has another home but this machine's Go caches.
func runAsUser(w *world, home, script string, env ...string) output {
	w.Helper()
	shell := exec.CommandContext(w.Context(), "bash", "-eo", "pipefail", "-c", script)
	shell.Env = append(append(os.Environ(), "HOME="+home), env...)
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		shell.Env = append(shell.Env, name+"="+strings.TrimSpace(string(must(exec.CommandContext(w.Context(), "go", "env", name).Output()))))
	}
	printed, err := shell.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, printed)
	}
	return w.output(string(printed))
}

// runAction lints the steps of the GitHub Action, runs them, and returns the folder that they put on the PATH.
func runAction(w *world, home string) string {
	folder := filepath.Join(cloneSource(w), ".github/actions/install")
	var action struct {
		Runs struct{ Steps []yaml.Node }
	}
	w.ok(yaml.Unmarshal(must(os.ReadFile(filepath.Join(folder, "action.yml"))), &action))

	// actionlint checks only a workflow's steps.
	steps := strings.ReplaceAll("\n"+string(must(yaml.Marshal(action.Runs.Steps))), "\n", "\n    ")
	lint := exec.CommandContext(w.Context(), stack.Tool("env", "actionlint"), "-")
	lint.Stdin = strings.NewReader("on: {workflow_call: {inputs: {go-version: {type: string}}}}\n" +
		"jobs:\n  it:\n    runs-on: ubuntu-latest\n    steps:" + steps)
	problems, err := lint.CombinedOutput()
	equal(w, "what actionlint says", string(problems), "")
	w.ok(err)

	temp := w.TempDir()
	path := filepath.Join(temp, "path")
	for _, node := range action.Runs.Steps {
		var step struct{ Run string }
		w.ok(node.Decode(&step))
		runAsUser(w, home, step.Run, "GITHUB_ACTION_PATH="+folder, "RUNNER_TEMP="+temp, "GITHUB_PATH="+path)
	}
	return strings.TrimSpace(string(must(os.ReadFile(path))))
}

func TestInstall(t *testing.T) {
	slow(t)
	w := alone(t)
	teammate, runner := t.TempDir(), t.TempDir()
	runAsUser(w, teammate, `make -C "$CLONE" install`, "CLONE="+cloneSource(w), "GOPATH="+teammate+"/go", "GOBIN=").
		has(provider.Address, "Add that folder to your PATH").lacks("provider_installation")
	commands := runAction(w, runner)
	runAsUser(w, runner, "terraform-provider-mayfly help", "PATH="+commands).has("migrate")
	version := strings.Fields(runAsUser(w, teammate, "~/go/bin/terraform-provider-mayfly version").text)[1]
	if size := must(os.Stat(filepath.Join(commands, "terraform-provider-mayfly"))).Size(); size > 40_000_000 {
		t.Errorf("the stripped binary has %d bytes, more than 40 MB", size)
	}

	// The other two ways: a mirror that is built, and one that the command fills and explains.
	built, filled := t.TempDir(), filepath.Join(t.TempDir(), "a mirror")
	runAsUser(w, teammate, `make -C "$CLONE" mirror PLUGINS="$MIRROR"`, "CLONE="+stack.Root, "MIRROR="+built)
	advice := runAsUser(w, teammate, `~/go/bin/terraform-provider-mayfly install -dir "$MIRROR"`, "MIRROR="+filled).text

	for _, cli := range clis {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t, stack.Tool("env", cli))
			w.unsetEnv("TF_CLI_CONFIG_FILE")
			w.setEnv("HOME", teammate)
			// Should init look for a registry, it finds a closed port.
			w.setEnv("HTTPS_PROXY", w.closedPort("http"))
			w.applyMainJob()
			w.run("version").has(provider.Address + " v" + version)

			acceptsLockFile := func(flags ...string) {
				w.ok(os.RemoveAll(filepath.Join(w.workspace.Dir, ".terraform")))
				w.run(append([]string{"init", "-lockfile=readonly"}, flags...)...)
				w.planIsEmpty()
			}
			w.setEnv("HOME", runner)
			acceptsLockFile()
			w.setEnv("HOME", t.TempDir())
			_, settings, _ := strings.Cut(advice, "provider_installation {")
			w.write("cli.tfrc", "provider_installation {"+settings)
			w.setEnv("TF_CLI_CONFIG_FILE", filepath.Join(w.workspace.Dir, "cli.tfrc"))
			acceptsLockFile()
			acceptsLockFile("-plugin-dir=" + built)
		})
	}
}

func TestInstallSaysHowToAcceptAnotherBuild(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		mirror, cli := w.TempDir(), w.workspace.CLI
		install := func() string {
			return string(must(exec.CommandContext(w.Context(), stack.Binary, "install", "-dir", mirror).Output()))
		}
		installed := strings.Fields(install())[1]
		w.ok(os.WriteFile(installed, []byte("an earlier build"), 0o600))
		w.write("main.tf", sandbox.Requirements)
		must(w.workspace.Run(w.Context(), "init", "-plugin-dir="+mirror))

		_, arguments, found := strings.Cut(install(), "  terraform providers")
		equal(w, "whether install names a command", found, true)
		runAsUser(w, w.TempDir(), `cd "$ROOT"; "$CLI" providers`+arguments, "ROOT="+w.workspace.Dir, "CLI="+cli)
		must(w.workspace.Run(w.Context(), "init", "-plugin-dir="+mirror))
		must(w.workspace.Run(w.Context(), "validate"))
	})
}

func TestDebugFlagLetsTerraformAttach(t *testing.T) {
	slow(t)
	w := alone(t)
	server, err := w.workspace.Attach(w.Context())
	w.ok(err)
	defer func() { _ = server.Wait() }()
	defer func() { _ = server.Process.Kill() }()
	// Only the attached process has the cluster.
	w.unsetEnv("KUBE_CONFIG_PATH")
	w.applyMainJob()
}

func TestOlderTerraform(t *testing.T) {
	slow(t)
	t.Parallel()
	t.Run("1.11 runs everything", func(t *testing.T) {
		t.Parallel()
		newWorld(t, stack.Tool("terraform-1.11.2", "terraform")).applyMainJob()
	})
	t.Run("1.10 runs ephemeral resources", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, stack.Tool("terraform-1.10.3", "terraform"))
		w.putSecret("prod/cluster", toJSON(data{"host": w.KubeURL, "token": stack.Cluster.Token, "ca": stack.Cluster.Serving.Certificate}))
		w.useExample("provider-from-secret")
		w.configure("%s", w.readFile("main.tf"))
		w.apply().has("1 added")

		for _, kind := range sinkKinds {
			for _, value := range []string{`"literal"`, "var.value"} {
				w.configure("%s", sinkWorld{w, kind}.block(value))
				w.fails("validate").has("Terraform 1.11")
			}
		}
	})
}

// Each page's example is a fragment, so it is validated but not applied.
func TestReferenceExamplesAreValid(t *testing.T) {
	onBoth(t, func(w *world) {
		schemas, root := w.inProcess("").Schemas, filepath.Join(stack.Root, "examples")
		paths := must(filepath.Glob(filepath.Join(root, "provider/*.tf")))
		paths = append(paths, must(filepath.Glob(filepath.Join(root, "guides/*.tf")))...)
		for name := range schemas.EphemeralResourceSchemas {
			paths = append(paths, filepath.Join(root, "ephemeral-resources", name, "ephemeral-resource.tf"))
		}
		for name := range schemas.ResourceSchemas {
			paths = append(paths, filepath.Join(root, "resources", name, "resource.tf"))
		}
		for name := range schemas.DataSourceSchemas {
			paths = append(paths, filepath.Join(root, "data-sources", name, "data-source.tf"))
		}
		// One module for each, so that their names cannot clash.
		modules := ""
		for i, path := range paths {
			example, err := os.ReadFile(path)
			w.ok(err)
			if !bytes.Contains(example, []byte("required_providers")) {
				w.write(fmt.Sprintf("m%d/versions.tf", i), sandbox.Requirements)
			}
			w.write(fmt.Sprintf("m%d/%s.tf", i, filepath.Base(filepath.Dir(path))), string(example))
			modules += fmt.Sprintf("module \"m%d\" {\n source = \"./m%[1]d\"\n", i)
			for _, variable := range regexp.MustCompile(`variable "(\w+)"`).FindAllSubmatch(example, -1) {
				modules += fmt.Sprintf("%s = \"eA==\"\n", variable[1])
			}
			modules += "}\n"
		}
		w.configure("%s", modules)
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.run("validate").has("The configuration is valid")
	})
}
