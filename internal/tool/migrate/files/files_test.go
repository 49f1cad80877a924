package files

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// folder makes two files with modes of their own, and returns changes to both and to a new one between them.
func folder(t *testing.T) (dir string, changes map[string][]byte) {
	dir = t.TempDir()
	for name, mode := range map[string]os.FileMode{"a.tf": 0o600, "c.tf": 0o775} {
		path := filepath.Join(dir, name)
		ok(t, os.WriteFile(path, []byte("old"), mode))
		ok(t, os.Chmod(path, mode))
	}
	changes = map[string][]byte{}
	for _, name := range []string{"a.tf", "b.tf", "c.tf"} {
		changes[filepath.Join(dir, name)] = []byte("new " + name)
	}
	return dir, changes
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// look returns the mode and content of everything in the folder.
func look(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	ok(t, err)
	seen := map[string]string{}
	for _, entry := range entries {
		info, err := entry.Info()
		ok(t, err)
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // A folder has none.
		seen[entry.Name()] = fmt.Sprintf("%v %s", info.Mode(), content)
	}
	return seen
}

func TestWriteKeepsModesAndCanBeUndone(t *testing.T) {
	dir, changes := folder(t)
	before := look(t, dir)
	undo, err := Write(t.Context(), changes)
	ok(t, err)
	want := map[string]string{"a.tf": "-rw------- new a.tf", "b.tf": "-rw-r--r-- new b.tf", "c.tf": "-rwxrwxr-x new c.tf"}
	if got := look(t, dir); !maps.Equal(got, want) {
		t.Errorf("after Write: %v", got)
	}
	for range 2 {
		ok(t, undo())
		if got := look(t, dir); !maps.Equal(got, before) {
			t.Errorf("after undo: %v", got)
		}
	}
}

func TestAFailureLeavesEveryFileAsItWas(t *testing.T) {
	for want, name := range map[string]string{
		"it is read-only": "read-only.tf", "it is not a regular file": "link.tf", "no such file or directory": "missing/main.tf",
	} {
		t.Run(want, func(t *testing.T) {
			dir, changes := folder(t)
			ok(t, os.WriteFile(filepath.Join(dir, "read-only.tf"), nil, 0o400))
			ok(t, os.Symlink("a.tf", filepath.Join(dir, "link.tf")))
			path := filepath.Join(dir, name)
			changes[path] = []byte("new")
			before := look(t, dir)
			_, err := Write(t.Context(), changes)
			for _, part := range []string{want, path, "no file was changed"} {
				if err == nil || !strings.Contains(err.Error(), part) {
					t.Errorf("the error lacks %q: %v", part, err)
				}
			}
			if got := look(t, dir); !maps.Equal(got, before) {
				t.Errorf("left behind: %v", got)
			}
		})
	}
}

// endsOnceWritten is a context that is cancelled as soon as a file has changed.
type endsOnceWritten struct {
	context.Context //nolint:containedctx // It is one.
	path            string
}

func (c endsOnceWritten) Err() error {
	if content, _ := os.ReadFile(c.path); strings.HasPrefix(string(content), "new") {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptRestoresWhatWasWritten(t *testing.T) {
	for _, name := range []string{"a.tf", "b.tf", "c.tf"} {
		dir, changes := folder(t)
		before := look(t, dir)
		_, err := Write(endsOnceWritten{t.Context(), filepath.Join(dir, name)}, changes)
		if err == nil || err.Error() != "interrupted, so no file was changed" {
			t.Errorf("after %s: %v", name, err)
		}
		if got := look(t, dir); !maps.Equal(got, before) {
			t.Errorf("after %s, left behind: %v", name, got)
		}
	}
}

func TestUndoNamesAFileThatItCannotRestore(t *testing.T) {
	dir, changes := folder(t)
	before := look(t, dir)
	undo, err := Write(t.Context(), changes)
	ok(t, err)
	blocked := filepath.Join(dir, "a.tf")
	ok(t, os.Remove(blocked))
	ok(t, os.Mkdir(blocked, 0o700))
	if err := undo(); err == nil || !strings.Contains(err.Error(), "cannot put "+blocked+" back") {
		t.Errorf("got %v", err)
	}
	if got := look(t, dir); len(got) != 2 || got["c.tf"] != before["c.tf"] {
		t.Errorf("the others were not put back: %v", got)
	}
}
