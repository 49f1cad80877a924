package audit

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"terraform-provider-mayfly/internal/tool/statefile"
)

func smallStack() string {
	return strings.Replace(state(
		generated(password),
		resource("aws_db_instance.main", `{"password": "`+password+`", "port": 5432}`),
		resource("kubernetes_secret.app", `{"data": {"a b#c": "x", "tls.key": "y"}}`, `"index_key": "é"`),
		resource("aws_s3_bucket.logs", `{"id": "logs"}`),
	), "{", `{"outputs": {"url": {"value": "mysql://a:`+password+`@db"}},`+"\n", 1)
}

func TestTextReport(t *testing.T) {
	want := outcome{code: Found, stdout: `kubernetes_secret.app["é"]
  data["tls.key"] (known)                -> move to mayfly_kubernetes_secret
random_password.db
  result (allowed)
    copy: aws_db_instance.main password  -> use password_wo with a version of 0
    copy: output.url value               -> remove the output, or output the secret's name or ARN

` + reminder + `
2 distinct secrets, 3 blocks to edit.
3 findings (2 more allowed), 4 resources read.
`}
	if got := runOn(smallStack(), "-allow", file(t, "random_password.db\n* data[\"a b#c\"]")); got != want {
		t.Errorf("got %d:\n%s%s", got.code, got.stdout, got.stderr)
	}
}

func TestStatesWithNoResourcesAreCleanWithAWarning(t *testing.T) {
	const warning = "audit: warning: standard input holds no resources\n"
	for _, document := range []string{state(), `{"format_version":"1.0"}`, `{"format_version":"0.1","terraform_version":"0.13.7"}`} {
		if got := runOn(document); got != (outcome{stdout: "0 findings, 0 resources read.\n", stderr: warning}) {
			t.Errorf("%s: got %+v", document, got)
		}
		if got := runOn(document, "-json"); got != (outcome{stdout: "{\n  \"findings\": [],\n  \"allowed\": []\n}\n", stderr: warning}) {
			t.Errorf("%s: got %+v", document, got)
		}
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	const allow = "# accepted\n*[\"é\"]\n"
	want := runOn(smallStack(), "-allow", file(t, allow))
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		save := func(text string) string {
			saved, _ := e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return saved
		}
		if got := runOn(save(smallStack()), "-allow", file(t, save(allow))); got != want || got.code != Found {
			t.Errorf("%v: got %+v", e, got)
		}
	}
}

func TestWhatCannotBeAuditedNeverReadsAsClean(t *testing.T) {
	huge := file(t, "")
	if err := os.Truncate(huge, statefile.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		stdin, message string
		args           []string
	}{
		{stdin: "", message: `standard input: it is empty, as after a failed "state pull"`},
		{stdin: "\xff\xfe\r\x00\n\x00", message: "it is empty"},
		{stdin: "PK\x03\x04" + password, message: `binary plan file or another zip: run "terraform show -json FILE"`},
		{stdin: `{"serial": 1, "lineage": "x", "encrypted_data": "` + password + `"}`, message: `run "tofu show -json"`},
		{stdin: `{"version": 3, "lineage": "x", "backend": {"type": "s3"}}`, message: `note of the backend, not the state: run "terraform state pull"`},
		{stdin: `{"version": 3, "lineage": "x", "modules": []}`, message: "since 0.12"},
		{stdin: `{"version": 5, "lineage": "x", "resources": []}`, message: "since 0.12"},
		{stdin: `{"format_version": "2.0", "values": {}}`, message: "newer"},
		{stdin: `{"format_version": "1.0", "provider_schemas": {}}`, message: "not a state or a plan"},
		{stdin: `{"db": {"sensitive": true, "value": "` + password + `"}}`, message: "not a state or a plan"},
		{stdin: `{"version": 4, "resources": {"` + password + `": 1}}`, message: "not a state or a plan"},
		{stdin: `{"format_version": "1.2", "planned_values": {}, "errored": true}`, message: "a plan that failed"},
		{stdin: strings.TrimSuffix(smallStack(), "}") + `, "Resources": []}`, message: "repeats a member"},
		{stdin: `{"version": 4, "resources": [{"instances": [{}], "instances": []}]}`, message: "repeats a member"},
		{stdin: "{\x00}\x00", message: "UTF-16"},
		{args: []string{"-write-allow", "-"}, message: "bad flag"},
		{args: []string{"-config", "pw=" + password}, message: "looks like content"},
		{args: []string{"-config", file(t, "")}, message: "name the root module's folder"},
		{stdin: "{}", message: "not a state or a plan"},
		{stdin: "null", message: "not a state or a plan"},
		{stdin: `{"@level":"info"}` + "\n" + `{"@level":"info"}`, message: "progress log"},
		{stdin: smallStack()[:200], message: "cut short"},
		{stdin: state() + "\n" + smallStack(), message: "more text follows its JSON, on line 2"},
		{stdin: "{\n\n" + password, message: "line 3 is not valid JSON"},
		{stdin: strings.Repeat("[", 10_001), message: "limit of 10,000 levels"},
		{args: []string{huge}, message: "limit of 1 GiB"},
		{args: []string{os.DevNull}, message: "nothing is piped in"},
		{args: []string{t.TempDir()}, message: "is a directory"},
		{args: []string{"missing.tfstate", "-json"}, message: "missing.tfstate: it cannot be read: no such file"},
		{args: []string{smallStack()}, message: "looks like content"},
		{args: []string{"-" + password}, message: "bad flag"},
		{args: []string{"-allow"}, message: "bad flag"},
		{args: []string{"-config", ""}, message: "bad flag"},
		{args: []string{"-format", password}, message: "text, json, sarif or github"},
		{args: []string{"-json", "-format=sarif"}, message: "different formats"},
		{stdin: state(), args: []string{"-config", t.TempDir()}, message: "-config: "},
		{stdin: state(), args: []string{"-allow", file(t, "a.b c until 2030-02-30")}, message: "line 1 has no date"},
		{stdin: state(), args: []string{"-allow", file(t, "a.b until "+password)}, message: "line 1 has no date"},
		{stdin: state(), args: []string{"-allow", "missing"}, message: "-allow missing: it cannot be read"},
		{stdin: state(), args: []string{"-allow", file(t, "a.b\na b "+password)}, message: "line 2 is not"},
		{stdin: state(), args: []string{"-allow", file(t, smallStack())}, message: "line 1 is not"},
	} {
		got := runOn(test.stdin, test.args...)
		if got.code != CouldNotTell || got.stdout != "" || !strings.Contains(got.stderr, test.message) || strings.Contains(got.stderr, password[:4]) {
			t.Errorf("expected %q, got %+v", test.message, got)
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	dirty := file(t, state(generated(password)))
	if got := entries(t, state(note("x")), "-", dirty); len(got) != 1 || got[0].File != dirty {
		t.Errorf("got %+v", got)
	}
	got := runOn(state(note("x")), dirty, "-").stdout
	if !strings.HasPrefix(got, "In "+dirty+":\n") || !strings.HasSuffix(got, "1 finding, 2 resources read.\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestAllowFile(t *testing.T) {
	for allow, left := range map[string]int{
		"*":                                    0,
		"random_password.db":                   4,
		"random_password.d":                    5,
		"  aws_*.main \t password  # accepted": 4,
		"aws_db_instance.main pass":            5,
		"aws_db_instance.main port":            5,
		`kubernetes_secret.app["é"] data`:      3,
		`kubernetes_secret.app[*] *.key"]`:     -1,
		"kubernetes_secret.app[*] *tls*":       4,
	} {
		path := file(t, "\n"+allow)
		got := runOn(smallStack(), "-allow", path)
		if left < 0 {
			if got.code != CouldNotTell {
				t.Errorf("%s: got %+v", allow, got)
			}
			continue
		}
		unused := got.stderr == "audit: line 2 of "+path+" matches nothing\n"
		if n := len(entries(t, smallStack(), "-allow", path)); n != left || unused != (left == 5) {
			t.Errorf("%s: %d findings, and %q", allow, n, got.stderr)
		}
	}
}

func TestAnyLineEndInAnAllowFile(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		got := runOn(smallStack(), "-allow", file(t, "# accepted"+end+"*"+end+"gone.it"+end))
		if got.code != Clean || !strings.Contains(got.stderr, "line 3 ") {
			t.Errorf("%q: got %+v", end, got)
		}
	}
}

func TestAKeyOfASecretMapCanBeTheSecret(t *testing.T) {
	for _, empty := range []string{`""`, "null", "true", "{}", `{"note": [""]}`} {
		members := `{"` + token + `": ` + empty + `, "DB_PASSWORD": "", "AllowUnauthenticatedIdentities": "", "shop-frontend-7d9f8b6c5d": ""}`
		expect(t, entries(t, state(resource("a_b.it", `{"m": `+members+`}`, marked("m")), note(token))),
			"a_b.it m[(secret)] sensitive", "other_thing.it note copy of a_b.it.m[(secret)]")
		expect(t, entries(t, state(resource("kubernetes_secret.it", `{"data": `+members+`}`))), "kubernetes_secret.it data[(secret)] known")
		expect(t, entries(t, state(resource("a_b.it", `{"m": `+members+`}`))))
	}
}

func TestHelp(t *testing.T) {
	if got := runOn("", "-h"); got.code != Clean || !strings.Contains(got.stdout, "-allow FILE") {
		t.Errorf("got %+v", got)
	}
}

// FuzzAudit passes its input as a document, and as the text around a secret in values and keys.
func FuzzAudit(f *testing.F) {
	for _, seed := range []string{
		"a:\n  - name: TOKEN\n    value: |\n      x", "<password><![CDATA[", `--token "${KEY:-`, "Basic YTpi", "&quot;%3A", `\ud83d\udd11`,
		`[{"key": "pass", "value": "x"}]`, inBase64(zipped(inBase64("a\x00b\x00c\x00d\x00e\x00f\x00g\x00"))), "mysql -p'", "ghp_",
		smallStack(), privateKey, "a://b:c@d%2", `\u12\`, "H4sIAAAAAAAA", "\xff\xfe{\x00",
		state(resource("terraform_data.it", `{"input": {"value": [1], "type": ["list", "number"]}}`, marked("input.0"), `"private": "e30="`)),
		`{"format_version": "1.0", "planned_values": {}, "resource_changes": [{"address": "a[\"b\"]", "change": {"after": {"a": "b"}, "after_sensitive": true}}]}`,
	} {
		f.Add(seed)
	}
	// An error is one of a few fixed sentences, with at most a line number in it.
	fixed := map[string]bool{}
	lineNumber := regexp.MustCompile(`line \d+`)
	for _, input := range []string{
		"", "PK\x03\x04", `{"@level"`, "{}", "{", "x", "{}x", strings.Repeat("[", 10_001),
		`{"encrypted_data": 1}`, `{"backend": 1}`, `{"version": 3, "lineage": "x"}`, `{"format_version": "2"}`, `{"errored": true}`,
		`{"a": 1, "a": 1}`,
	} {
		fixed[lineNumber.ReplaceAllString(runOn(input).stderr, "")] = true
	}
	f.Fuzz(func(t *testing.T, input string) {
		got := runOn(input)
		if failed := got.code == CouldNotTell; failed != (got.stdout == "") || failed != fixed[lineNumber.ReplaceAllString(got.stderr, "")] {
			t.Fatalf("got %+v", got)
		}
		around := quote(input + password + input)
		findings := entries(t, state(generated(password), resource("a_b.it", `{"map": {`+around+`: 1}, "text": `+around+`}`, `"index_key": `+around)))
		if len(findings) != 4 {
			t.Fatalf("got %+v", findings)
		}
		// As a value of its own, the input reaches every reader of text, both as a suspect and as a secret to take apart.
		holders := state(generated(input), note(input), resource("a_b.it", `{"password": `+quote(input)+`}`))
		if got := runOn(holders, "-format", "sarif"); got.code == CouldNotTell {
			t.Fatalf("got %+v", got)
		}
	})
}
