//go:build acceptance

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

var recordState = flag.Bool("record-state", false, "write the state fixture of the current schema version, if it has none")

const fixtures = "testdata/state"

// Each fixture is a configuration, and the state that one schema version wrote
// for it. Its account, namespace and IDs are swapped for those of live objects
// made from the same configuration; every other byte is as it was written.
func TestStateOfEverySchemaVersionLoadsAndPlansClean(t *testing.T) {
	t.Parallel()
	current := newWorld(t, "").inProcess("").Schemas.ResourceSchemas["mayfly_kubernetes_secret"].Version
	for version := range current {
		folder := filepath.Join(fixtures, fmt.Sprintf("v%d", version+1))
		t.Run(filepath.Base(folder), func(t *testing.T) {
			onBoth(t, func(w *world) {
				for _, name := range []string{"tracking", "pinned"} {
					w.createSecret(secretsmanager.CreateSecretInput{Name: &name})
				}
				w.setValue()
				w.configure("%s", must(os.ReadFile(filepath.Join(folder, "main.tf"))))
				w.apply()
				fresh, path := w.readFile("terraform.tfstate"), filepath.Join(folder, "terraform.tfstate")
				if _, err := os.Stat(path); err != nil && *recordState {
					w.ok(os.WriteFile(path, []byte(fresh), 0o600))
				}

				old := string(must(os.ReadFile(path)))
				var swaps []string
				was, now := identifiers(old), identifiers(fresh)
				equal(w, "identifiers", len(was), len(now))
				for i := range was {
					swaps = append(swaps, was[i], now[i])
				}
				w.ok(os.WriteFile(filepath.Join(w.workspace.Dir, "terraform.tfstate"), []byte(strings.NewReplacer(swaps...).Replace(old)), 0o600))
				w.planIsEmpty()

				// Only the private state knows that this key is ours.
				w.write("main.tf", strings.Replace(w.readFile("main.tf"), "dropped = var.value", "", 1))
				w.plan().has(oneUpdate, `What differs: "dropped".`)
			})
		})
	}
}

var identifier = regexp.MustCompile(`"(?:uid|namespace|arn|version_id)": ?"([^"]+)"`)

func identifiers(state string) (found []string) {
	for _, match := range identifier.FindAllStringSubmatch(state, -1) {
		found = append(found, match[1])
	}
	return found
}
