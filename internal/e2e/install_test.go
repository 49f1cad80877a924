//go:build acceptance

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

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

func TestInstallIsFoundByAPlainInit(t *testing.T) {
	slow(t)
	t.Parallel()
	home := t.TempDir()
	install := exec.CommandContext(t.Context(), "make", "-C", stack.Root, "install", "VERSION=1.2.3", "PLUGINS="+filepath.Join(home, ".terraform.d/plugins"))
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	binary := must(filepath.Glob(filepath.Join(home, ".terraform.d/plugins", provider.Address, "1.2.3/*/*")))[0]
	if size := must(os.Stat(binary)).Size(); size > 40_000_000 {
		t.Errorf("the stripped binary has %d bytes, more than 40 MB", size)
	}

	for _, cli := range clis {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t, stack.Tool("env", cli))
			w.unsetEnv("TF_CLI_CONFIG_FILE")
			w.setEnv("HOME", home)
			// Should init look for a registry, it finds a closed port.
			w.setEnv("HTTPS_PROXY", w.closedPort("http"))
			w.applyMainJob()
			w.run("version").has(provider.Address + " v1.2.3")
			w.workspace.CLI = binary
			w.run("-version").has("terraform-provider-mayfly 1.2.3")
		})
	}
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
