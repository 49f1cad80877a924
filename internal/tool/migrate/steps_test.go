package migrate

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "write what migrate prints into testdata")

// Each archive has a configuration, optionally attributes for its state, and what each run prints until the last.
func TestSteps(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, nil)
			want, err := os.ReadFile(path)
			f.ok(err)
			archive := txtar.Parse(want)
			archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return strings.HasPrefix(file.Name, "run ") })
			for _, file := range archive.Files {
				if file.Name == "state" {
					f.ok(json.Unmarshal(file.Data, &f.changes))
				} else {
					f.write(files{file.Name: string(file.Data)})
				}
			}
			for n := 1; n <= 4; n++ {
				before := f.apply().read()
				code, printed := f.run()
				if !maps.Equal(f.read(), before) {
					t.Fatal("a file changed without -write")
				}
				archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprint("run ", n), Data: []byte(printed)})
				if code != Stepped {
					break
				}
				f.expect(Stepped, "-write")
			}
			if got := txtar.Format(archive); *update {
				f.ok(os.WriteFile(path, got, 0o600))
			} else if changes := diff.Diff("want", want, "got", got); changes != nil {
				t.Errorf("%s", changes)
			}
		})
	}
}
