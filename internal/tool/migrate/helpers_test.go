package migrate

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

type files = migratetest.Files

// folder is a configuration on disk.
type folder struct {
	*testing.T
	dir string
	// changes are attributes that every apply puts in the state.
	changes map[string]migratetest.Attributes
}

func newFolder(t *testing.T, all files) *folder {
	f := &folder{T: t, dir: filepath.Join(t.TempDir(), "root")}
	f.write(all)
	return f
}

func (f *folder) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *folder) path(name string) string {
	return filepath.Join(f.dir, name)
}

func (f *folder) write(all files) {
	f.Helper()
	f.ok(all.Write(f.dir))
}

func (f *folder) apply() *folder {
	f.Helper()
	f.ok(migratetest.Apply(f.dir, f.changes))
	return f
}

// read returns every file but the state, those beside the root included.
func (f *folder) read() files {
	all := files{}
	f.ok(filepath.WalkDir(filepath.Dir(f.dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == "terraform.tfstate" {
			return err
		}
		text, err := os.ReadFile(path) //nolint:gosec // The test's own folder.
		name, _ := filepath.Rel(f.dir, path)
		all[name] = string(text)
		return err
	}))
	return all
}

// run returns the exit code and all that was printed, with paths from the root.
func (f *folder) run(args ...string) (int, string) {
	f.Helper()
	var printed strings.Builder
	code := Run(append(args, f.dir), strings.NewReader(""), &printed, &printed)
	if strings.Contains(printed.String(), migratetest.Secret) {
		f.Fatalf("a value from the state was printed:\n%s", printed.String())
	}
	return code, strings.ReplaceAll(printed.String(), f.dir+"/", "")
}

func (f *folder) expect(code int, args ...string) string {
	f.Helper()
	got, printed := f.run(args...)
	if got != code {
		f.Fatalf("exit code %d, want %d:\n%s", got, code, printed)
	}
	return printed
}

// finish writes and applies steps until there are none, and returns the last report.
func (f *folder) finish() string {
	f.Helper()
	for range 3 {
		if code, _ := f.apply().run("-write"); code != Stepped {
			break
		}
	}
	return f.expect(NothingToDo)
}

func (f *folder) contains(text string, phrases ...string) {
	f.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			f.Errorf("expected %q in:\n%s", phrase, text)
		}
	}
}
