//go:build unix

package install

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const installed = "example.test/us/it/1.2.3/" + runtime.GOOS + "_" + runtime.GOARCH + "/terraform-provider-it_v1.2.3"

func run(t *testing.T, wantCode int, args ...string) string {
	t.Helper()
	var output strings.Builder
	if code := Run("example.test/us/it", "1.2.3", args, &output, &output); code != wantCode {
		t.Fatalf("%q exited %d:\n%s", args, code, &output)
	}
	return output.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestInstallsIntoTheUsersMirror(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	path := filepath.Join(home, ".terraform.d/plugins", installed)
	for range 2 {
		output := run(t, 0)
		if !strings.Contains(output, `source = "example.test/us/it"`) || strings.Contains(output, "mirror") {
			t.Errorf("it printed:\n%s", output)
		}
	}
	if err := os.WriteFile(path, []byte("another build"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output := run(t, 0); !strings.Contains(output, "terraform providers lock") {
		t.Errorf("it does not say that lock files are out of date:\n%s", output)
	}
	if !bytes.Equal(must(os.ReadFile(path)), must(os.ReadFile(must(os.Executable())))) || must(os.Stat(path)).Mode() != 0o755 {
		t.Error("the file is not an executable copy of this program")
	}
	if entries := must(os.ReadDir(filepath.Dir(filepath.Dir(path)))); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestAnotherMirrorNeedsCLIConfiguration(t *testing.T) {
	t.Chdir(t.TempDir())
	output := run(t, 0, "-dir", `a "mirror"`)
	must(os.Stat(filepath.Join(`a "mirror"`, installed)))
	if want := `path    = "` + must(os.Getwd()) + `/a \"mirror\""`; !strings.Contains(output, want) {
		t.Errorf("%s is not in:\n%s", want, output)
	}
}

func TestBadInput(t *testing.T) {
	t.Setenv("HOME", "")
	for want, args := range map[string][]string{
		"name the mirror's folder":  {},
		"with -dir":                 {"-dir", t.TempDir(), "extra"},
		"the only option":           {"-folder"},
		"cannot write to /dev/null": {"-dir", os.DevNull},
	} {
		if output := run(t, 1, args...); !strings.Contains(output, want) {
			t.Errorf("%q printed: %s", args, output)
		}
	}
}
