package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	password = "q7Zr2LmX9vTe4KbW8sNd"
	token    = "h3Yc6PjU1aGf5RwE0oVi"

	privateKey = `-----BEGIN EC PRIVATE KEY-----
TWFkZSB1cCBmb3IgYSB0ZXN0LiBJdCBoYXMgdGhlIGZvcm0gb2YgYSBrZXkgYW5k
IG5vIG1vcmUu
-----END EC PRIVATE KEY-----
`
	certificate = `-----BEGIN CERTIFICATE-----
MIIBTjCB9qADAgECAhEAwA/PL5OSLkKLfB8Ka6+NQDAKBggqhkjOPQQDAjAAMB4X
vUY=
-----END CERTIFICATE-----
`
)

type outcome struct {
	code           int
	stdout, stderr string
}

func runOn(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

type entry struct {
	Address, Attribute, Reason, Fix, File, Path, Module, Until string
	Line                                                       int
	CopyOfFile                                                 string `json:"copy_of_file"`
	CopyOf                                                     string `json:"copy_of"`
}

// entries audits a document, and checks the exit code and that no value is printed.
func entries(t *testing.T, document string, args ...string) []entry {
	t.Helper()
	got := runOn(document, append(args, "-json")...)
	var report struct{ Findings []entry }
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != min(len(report.Findings), 1)*Found {
		t.Fatalf("%v: %+v", err, got)
	}
	printed := got.stdout + got.stderr + runOn(document, args...).stdout
	for _, secret := range []string{password, token} {
		if strings.Contains(printed, secret[:6]) || strings.Contains(printed, secret[14:]) {
			t.Fatalf("a secret was printed:\n%s", printed)
		}
	}
	return report.Findings
}

// expect takes each finding as "address attribute reason", followed by "of origin" for a copy.
func expect(t *testing.T, got []entry, want ...string) {
	t.Helper()
	var lines []string
	for _, e := range got {
		lines = append(lines, strings.TrimSuffix(fmt.Sprint(e.Address, " ", e.Attribute, " ", e.Reason, " of ", e.CopyOf), " of "))
	}
	slices.Sort(lines)
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(lines, want) {
		t.Errorf("got:\n  %s\nwant:\n  %s", strings.Join(lines, "\n  "), strings.Join(want, "\n  "))
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// state makes a state file, as Terraform 0.13 wrote them unless a resource has marks.
func state(resources ...string) string {
	return `{"version": 4, "terraform_version": "0.13.7", "lineage": "x", "resources": [` + strings.Join(resources, ",") + `]}`
}

// resource takes "type.name" or "data.type.name", the JSON of the attributes, and more members for the instance.
func resource(address, attributes string, more ...string) string {
	mode := "managed"
	if rest, ok := strings.CutPrefix(address, "data."); ok {
		mode, address = "data", rest
	}
	resourceType, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`{"mode": %q, "type": %q, "name": %q, "instances": [{%s}]}`,
		mode, resourceType, name, strings.Join(append(more, `"attributes": `+attributes), ","))
}

// marked gives the marks of paths that are written with dots.
func marked(paths ...string) string {
	var encoded []string
	for _, path := range paths {
		steps := strings.Split(path, ".")
		for j, name := range steps {
			if steps[j] = fmt.Sprintf(`{"type": "get_attr", "value": %q}`, name); name[0] <= '9' {
				steps[j] = fmt.Sprintf(`{"type": "index", "value": {"value": %s, "type": "number"}}`, name)
			}
		}
		encoded = append(encoded, "["+strings.Join(steps, ",")+"]")
	}
	return `"sensitive_attributes": [` + strings.Join(encoded, ",") + "]"
}

func generated(value string) string {
	return resource("random_password.db", `{"id": "none", "length": 20, "result": `+quote(value)+`}`)
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
