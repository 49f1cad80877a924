package migrate

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

type texts = migratetest.Files

// inState is the value of every secret in a test's state.
const inState = "hunter2-in-the-state"

// folder is a configuration on disk.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T, all texts) *folder {
	f := &folder{T: t, dir: filepath.Join(t.TempDir(), "shop")}
	f.ok(os.Mkdir(f.dir, 0o700))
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

func (f *folder) write(all texts) {
	f.Helper()
	f.ok(all.Write(f.dir))
}

// stateOf returns a state with one instance of a resource. The instance is given as the members of a JSON object.
func stateOf(address, instance string) string {
	kind, name, _ := strings.Cut(address, ".")
	return `{"version": 4, "lineage": "x", "resources": [{"mode": "managed", "type": "` + kind + `", "name": "` + name +
		`", "instances": [{` + instance + `}]}]}`
}

// read returns every file, those beside the root included.
func (f *folder) read() texts {
	return f.readAll(filepath.Dir(f.dir), f.dir)
}

// readAll names the files under dir by their paths from base. It leaves links out.
func (f *folder) readAll(dir, base string) texts {
	all := texts{}
	f.ok(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path) //nolint:gosec // The test's own folder.
		name, _ := filepath.Rel(base, path)
		all[name] = string(text)
		return err
	}))
	return all
}

// run returns the exit code and all that was printed, with paths from the root.
func (f *folder) run(args ...string) (int, string) {
	f.Helper()
	var printed strings.Builder
	code := Run(append([]string{f.dir}, args...), strings.NewReader(""), &printed, &printed)
	if strings.Contains(printed.String(), inState) {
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

// finish writes the one step, and returns its report. A second run must find nothing to do.
func (f *folder) finish(args ...string) string {
	f.Helper()
	code, printed := f.run(append(args, "-write")...)
	if code == CouldNotTell {
		f.Fatal(printed)
	}
	f.expect(NothingToDo, args...)
	return printed
}

type lists struct{ Moved, Left []entry }

func (f *folder) lists(args ...string) (all lists) {
	f.Helper()
	var printed, notes strings.Builder
	Run(append([]string{f.dir, "-json"}, args...), nil, &printed, &notes)
	f.ok(json.Unmarshal([]byte(strings.ReplaceAll(printed.String(), f.dir+"/", "")), &all))
	return all
}

func (f *folder) contains(text string, phrases ...string) {
	f.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			f.Errorf("expected %q in:\n%s", phrase, text)
		}
	}
}
