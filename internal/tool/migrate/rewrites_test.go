package migrate

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "write what migrate makes and prints into testdata")

// Each folder of testdata has a configuration before and after, and the report.
// TestPeerMigrateWritesValidCode has the real CLIs judge the results.
func TestRewrites(t *testing.T) {
	cases, _ := filepath.Glob("testdata/*")
	for _, dir := range cases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, nil)
			f.ok(os.CopyFS(f.dir, os.DirFS(filepath.Join(dir, "before"))))
			before := f.read()
			if f.expect(Stepped, "-recursive"); !maps.Equal(f.read(), before) {
				t.Fatal("a file changed without -write")
			}
			report := f.finish("-recursive")
			got, after := f.read(), filepath.Join(dir, "after")
			got["../report.txt"] = report
			if *update {
				f.ok(os.RemoveAll(after))
				f.ok(got.Write(after))
			}
			want := f.readAll(after, after)
			want["../report.txt"] = f.readAll(filepath.Join(dir, "report.txt"), after)["../report.txt"]
			for name := range maps.Keys(want) {
				got[name] += ""
			}
			for name, text := range got {
				if changes := diff.Diff("want "+name, []byte(want[name]), "got", []byte(text)); changes != nil {
					t.Errorf("%s", changes)
				}
			}
		})
	}
}
