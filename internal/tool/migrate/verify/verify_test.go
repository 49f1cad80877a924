//go:build acceptance && unix

package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const lockFile = ".terraform.lock.hcl"

// onEach runs a test under each real CLI, which finds no provider but hashicorp/random.
func onEach(t *testing.T, test func(*testing.T, CLI)) {
	if testing.Short() {
		t.Skip("`make test-all` runs this")
	}
	tools, err := filepath.Abs("../../../../.tools/env")
	ok(t, err)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TF_") || strings.HasPrefix(name, "TG_") {
			t.Setenv(name, "")
			ok(t, os.Unsetenv(name))
		}
	}
	home := t.TempDir()
	write(t, home, "cli.tfrc", fmt.Sprintf("provider_installation {\n filesystem_mirror { path = %q }\n}", tools+"/plugins"))
	t.Setenv("HOME", home)
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(home, "cli.tfrc"))
	t.Setenv("CHECKPOINT_DISABLE", "1")
	t.Setenv("TG_TF_PATH", tools+"/bin/terraform")
	for _, name := range []string{"terraform", "tofu", "terragrunt"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, CLI{Program: filepath.Join(tools, "bin", name)})
		})
	}
}

// newRoot makes a root that keeps its states in itself. Under Terragrunt, hooks print around every command.
func newRoot(t *testing.T, config string) string {
	root := t.TempDir()
	write(t, root, "main.tf", config)
	write(t, root, "backend.tf", fmt.Sprintf(`terraform {
  backend "local" {
    path          = "%s/default.tfstate"
    workspace_dir = "%[1]s/workspaces"
  }
}`, root))
	hook := `
    commands = ["workspace", "state", "plan"]
    execute  = ["echo", "  indented\n{\"from\": \"a hook\"}"]
  }`
	write(t, root, "terragrunt.hcl", "terraform {\n before_hook \"a\" {"+hook+"\n after_hook \"b\" {"+hook+"\n}")
	return root
}

func (c CLI) must(t *testing.T, root string, arguments ...string) string {
	t.Helper()
	output, err := c.run(t.Context(), root, "", arguments...)
	ok(t, err)
	return string(output)
}

const (
	needsRandom = `terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}
`
	twoResources = `variable "value" {}
resource "terraform_data" "kept" { triggers_replace = var.value }
resource "terraform_data" "other" { input = "hunter2" }
`
)

func TestEachWorkspaceIsPulledAndPlanned(t *testing.T) {
	onEach(t, func(t *testing.T, cli CLI) {
		root := newRoot(t, twoResources)
		cli.must(t, root, "init")
		for _, workspace := range []string{"prod", "dev"} {
			cli.must(t, root, "workspace", "new", workspace)
			cli.must(t, root, "apply", "-auto-approve", "-var=value=$(of) "+workspace)
		}
		states, err := cli.States(t.Context(), root)
		ok(t, err)
		if names := slices.Sorted(maps.Keys(states)); !slices.Equal(names, []string{"dev", "prod"}) {
			t.Fatalf("states of %v", names)
		}
		for name, state := range states {
			if !json.Valid(state) || !strings.Contains(string(state), "$(of) "+name) {
				t.Errorf("%s has the wrong state: %s", name, state)
			}
		}

		// An addition passes. The unused default workspace has no file of variables.
		write(t, root, "new.tf", needsRandom+`resource "terraform_data" "new" {}`)
		write(t, root, "dev.tfvars", "")
		write(t, root, "prod.tfvars", "")
		plan := filepath.Join(root, "saved.tfplan")
		cli.PlanArguments = []string{"-var", "value=$(of) {workspace}", "-var-file={workspace}.tfvars", "-out=" + plan, "-detailed-exitcode"}
		ok(t, cli.Check(t.Context(), []string{root}))
		if _, err := os.Stat(plan); err == nil {
			t.Error("a plan was saved")
		}
		if _, err := os.Stat(filepath.Join(root, lockFile)); err != nil {
			t.Error("a check that passed did not keep the new lock file")
		}

		cli.PlanArguments = []string{"-var=value=$(of) dev"}
		fails(t, cli.Check(t.Context(), []string{root}), root+", workspace prod: the plan would:\n  replace terraform_data.kept")

		write(t, root, "main.tf", `variable "value" {}`)
		fails(t, cli.Check(t.Context(), []string{root}), "workspace dev", "delete terraform_data.kept", "delete terraform_data.other")

		write(t, root, "main.tf", twoResources+`resource "terraform_data" "bad" { input = tonumber(terraform_data.other.output) }`)
		err = cli.Check(t.Context(), []string{root})
		fails(t, err, "workspace dev: the plan failed", "Invalid function argument (main.tf:4)")
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error quotes the state: %v", err)
		}
		if selected := cli.must(t, root, "workspace", "list"); !strings.Contains(selected, "* dev\n") {
			t.Errorf("the selection changed: %s", selected)
		}
	})
}

func TestLockFilesArePutBack(t *testing.T) {
	onEach(t, func(t *testing.T, cli CLI) {
		without, with, linked := newRoot(t, needsRandom), newRoot(t, needsRandom), newRoot(t, needsRandom)
		write(t, with, lockFile, "# Ours.\n")
		write(t, linked, "shared.hcl", "# Shared.\n")
		ok(t, os.Symlink("shared.hcl", filepath.Join(linked, lockFile)))

		states, err := cli.States(t.Context(), without)
		if err != nil || len(states) > 0 {
			t.Errorf("a root that was never initialised gave %d states and %v", len(states), err)
		}
		broken := newRoot(t, `module "m" { source = "./missing" }`)
		fails(t, cli.Check(t.Context(), []string{without, with, linked, broken}), broken, "init` failed", "Unreadable module directory")

		for root, want := range map[string]string{without: "", with: "# Ours.\n", linked: "# Shared.\n"} {
			if got, err := os.ReadFile(filepath.Join(root, lockFile)); string(got) != want || (err != nil) != (want == "") {
				t.Errorf("want the lock file %q, got %q and %v", want, got, err)
			}
		}
		if target, _ := os.Readlink(filepath.Join(linked, lockFile)); target != "shared.hcl" {
			t.Error("the lock file is no longer a link")
		}
	})
}

// The http backend also shows that one without workspaces works.
func TestAnInterruptReleasesTheStateLock(t *testing.T) {
	onEach(t, func(t *testing.T, cli CLI) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var locked atomic.Bool
		backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method != http.MethodGet:
				locked.Store(r.Method == "LOCK")
				return
			case locked.Load():
				interrupt()
			}
			w.WriteHeader(http.StatusNotFound)
		}))
		defer backend.Close()
		root := newRoot(t, `resource "terraform_data" "many" { count = 500 }`)
		write(t, root, "backend.tf", fmt.Sprintf(`terraform {
  backend "http" {
    address        = %q
    lock_address   = %[1]q
    unlock_address = %[1]q
  }
}`, backend.URL))
		fails(t, cli.Check(ctx, []string{root}), root+", workspace default", "plan` was interrupted")
		if locked.Load() {
			t.Error("the state is still locked")
		}
	})
}
