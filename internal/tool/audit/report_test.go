package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"terraform-provider-mayfly/internal/tool/statefile"
)

func TestTextIsGrouped(t *testing.T) {
	var resources []string
	for key, value := range map[string]string{`"eu"`: password, `"us"`: token} {
		resources = append(resources,
			resource("random_password.db", `{"result": "`+value+`", "bcrypt_hash": "$2a$10$`+strings.ToUpper(value)+`"}`, `"index_key": `+key),
			resource("kubernetes_secret.app", `{"data": {"PW": "`+value+`", "URL": "a://b:`+value+`@c", "LOG_LEVEL": "info", "KEY_ID": "AKIA7"}}`,
				`"index_key": `+key))
	}
	document := state(append(resources,
		resource("tls_private_key.it", `{"private_key_pem": "first7Form", "private_key_openssh": "second7Form"}`))...)
	const move = "move to mayfly_secretsmanager_secret_data, fed by ephemeral "
	want := `kubernetes_secret.app[*] (2 instances)
  data.KEY_ID, data.LOG_LEVEL (known, no secret by itself)        -> move to mayfly_kubernetes_secret
random_password.db[*] (2 instances)
  bcrypt_hash, result (known)                                     -> ` + move + `random_password
    copy: kubernetes_secret.app[*] (2 instances) data.PW, data.URL  -> move to mayfly_kubernetes_secret
tls_private_key.it
  private_key_openssh, private_key_pem (known)                    -> ` + move + `tls_private_key, if no tls resource signs with it

` + reminder + `
3 distinct secrets, 3 blocks to edit.
14 findings, 5 resources read.
`
	if got := runOn(document).stdout; got != want {
		t.Errorf("got:\n%s", got)
	}
	if got := entries(t, document); len(got) != 14 {
		t.Errorf("got %+v", got)
	}
}

func TestOpenTofusStoredStateGetsAdvice(t *testing.T) {
	for registry, isAdvised := range map[string]bool{"registry.opentofu.org": true, "registry.terraform.io": false} {
		data := strings.Replace(resource("data.a_b.it", "{}"), "{", `{"provider": `+quote(`provider["`+registry+`/a/a"]`)+",", 1)
		if got := runOn(state(data)); got.code != Clean || strings.Contains(got.stdout, "tofu show -json") != isAdvised {
			t.Errorf("got %+v", got)
		}
	}
}

func TestASecretIsSearchedForInEveryFile(t *testing.T) {
	other, origin := file(t, state(note(password))), file(t, state(generated(password)))
	got := entries(t, "", other, origin)
	expect(t, got, "other_thing.it note copy of random_password.db.result", "random_password.db result known")
	if got[0].File != other || got[0].CopyOfFile != origin {
		t.Errorf("got %+v", got)
	}

	// A backup is reported as it would be alone, and adds no secret.
	alone, both := entries(t, smallStack()), entries(t, smallStack(), file(t, smallStack()), "-")
	for i := range both {
		both[i].File = ""
	}
	if !slices.Equal(both, slices.Concat(alone, alone)) || !strings.Contains(runOn(smallStack(), origin, "-").stdout, "\n2 distinct secrets") {
		t.Errorf("got %+v", both)
	}
}

func TestAnUnreadFileLeavesTheOthersReported(t *testing.T) {
	allow := filepath.Join(t.TempDir(), "allow")
	for format, sign := range map[string]string{
		"text": "not complete", "json": `"unread"`, "sarif": `"executionSuccessful": false`, "github": "::missing could not be read",
	} {
		got := runOn(smallStack(), "missing", "-", "-format", format, "-write-allow", allow)
		isReported := strings.Contains(got.stdout, "random_password.db") && strings.Contains(got.stdout, sign)
		if _, err := os.Stat(allow); err == nil || got.code != CouldNotTell || !isReported || !strings.Contains(got.stderr, "missing: it cannot") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAllowLinesExpire(t *testing.T) {
	allow := file(t, "random_password.db until 2001-01-01\naws_db_instance.main password until 2999-01-01 # soon\n")
	got := runOn(smallStack(), "-allow", allow, "-json")
	var report struct{ Findings, Allowed []entry }
	_ = json.Unmarshal([]byte(got.stdout), &report)
	expect(t, report.Allowed, "aws_db_instance.main password copy of random_password.db.result")
	if len(report.Findings) != 4 || report.Allowed[0].Until != "2999-01-01" || got.stderr != "audit: line 1 of "+allow+" expired after 2001-01-01\n" {
		t.Errorf("got %+v", got)
	}
}

func TestWriteAllow(t *testing.T) {
	document := strings.Replace(smallStack(), `"é"`, quote(password), 1)
	allow := file(t, "gone.it\noutput.url until 2999-01-01\n")
	if got := runOn(document, "-allow", allow, "-write-allow", allow); got.code != Clean {
		t.Fatalf("got %+v", got)
	}
	written, _ := os.ReadFile(allow)
	if _, lines, _ := strings.Cut(string(written), "\n"); lines != `aws_db_instance.main password
kubernetes_secret.app[*] (key)
kubernetes_secret.app[*] data["a b#c"]
kubernetes_secret.app[*] data["tls.key"]
output.url value until 2999-01-01
random_password.db result
` {
		t.Errorf("got:\n%s", written)
	}
	if got := runOn(document, "-allow", allow); got.code != Clean || got.stderr != "" {
		t.Errorf("got %+v", got)
	}

	// A slip of the hand must not cost another file.
	for _, text := range []string{document, "TOKEN=x\n", "*.tfstate\n", "# notes\n"} {
		precious := file(t, text)
		got := runOn(document, "-write-allow", precious)
		if kept, _ := os.ReadFile(precious); got.code != CouldNotTell || string(kept) != text {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWriteAllowKeepsDates(t *testing.T) {
	for _, date := range []string{"2001-01-01", "2999-01-01"} {
		line := "random_password.* until " + date
		own, replaced, empty := file(t, line), file(t, allowHeader+"\n"+line), file(t, "")
		for path, args := range map[string][]string{own: {"-allow", own}, replaced: nil, empty: {"-allow", file(t, line)}} {
			got := runOn(state(generated(password)), append(args, "-write-allow", path)...)
			written, _ := os.ReadFile(path)
			if got.code != Clean || string(written) != allowHeader+"\nrandom_password.db result until "+date+"\n" {
				t.Errorf("got %+v and:\n%s", got, written)
			}
		}
	}
}

func TestAStarInAKeyIsNoWildcard(t *testing.T) {
	keyed := func(key string) string {
		return resource("a_b.it", `{"password": "`+password+`"}`, `"index_key": `+quote(key))
	}
	for _, start := range []string{"", `\`} {
		allow := file(t, "")
		runOn(state(keyed(start+"*.example")), "-write-allow", allow)
		got := entries(t, state(keyed(start+"*.example"), keyed(start+"new.example")), "-allow", allow)
		if len(got) != 1 || !strings.Contains(got[0].Address, "new") {
			t.Errorf("got %+v", got)
		}
	}
	expect(t, entries(t, state(keyed(`corp\ann`)), "-allow", file(t, `a_b.it["corp\\*"]`)))
	expect(t, entries(t, state(keyed(`corp\ann`)), "-allow", file(t, `a_b.it["corp\*"]`)), `a_b.it["corp\\ann"] password suspected`)
}

// configured makes the working directory a root module for smallStack, with a module from a registry.
func configured(t *testing.T) string {
	t.Helper()
	writeFiles(t, map[string]string{
		"a, b/main.tf": `resource "random_password" "db" {}
resource "aws_db_instance" "main" {
  password = random_password.db.result
}
module "theirs" { source = "corp/app/aws" }
ephemeral "random_password" "it" {}
resource "a_b" "it" {
  value_wo = core::templatefile("a", { a = ephemeral.random_password.it.result, b = ephemeral.random_password.it.result })
}`,
		"a, b/.terraform/modules/modules.json":   `{"Modules": [{"Key": "theirs", "Source": "corp/app/aws", "Dir": ".terraform/modules/theirs"}]}`,
		"a, b/.terraform/modules/theirs/main.tf": `resource "aws_mq_broker" "it" {}`,
	})
	broker := resource("aws_mq_broker.it", `{"password": "v"}`, `"index_key": "%0A\n::stop-commands::[a](b){0}"`)
	return state(generated(password), resource("aws_db_instance.main", `{"password": "`+password+`"}`), note(password),
		inModule("module.theirs", broker))
}

func TestConfigGivesLines(t *testing.T) {
	document := configured(t)
	var got []string
	for _, e := range entries(t, document, "-config", "a, b") {
		got = append(got, fmt.Sprint(statefile.BlockOf(e.Address), " ", e.Attribute, " ", e.Reason, " ", e.Path, ":", e.Line, " ", e.Module))
	}
	if want := []string{
		"aws_db_instance.main password copy a, b/main.tf:3 ",
		"module.theirs.aws_mq_broker.it password known a, b/main.tf:5 corp/app/aws",
		"other_thing.it note copy :0 ",
		"random_password.db result known a, b/main.tf:1 ",
		"a_b.it value_wo hash a, b/main.tf:8 ",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	text := runOn(document, "-config", "a, b")
	if !strings.Contains(text.stdout, "main.tf:5, in the module corp/app/aws") || !strings.Contains(text.stderr, "no block for 1 finding") {
		t.Errorf("got %+v", text)
	}
	const emptyPlan = `{"format_version": "1.2", "planned_values": {}}`
	expect(t, entries(t, emptyPlan, "-config", "a, b", "-allow", file(t, "a_b.it value_wo")))
	if got := runOn(state(), "-config", "a, b"); got.code != CouldNotTell || got.stdout != "" {
		t.Errorf("got %+v", got)
	}
	if got := entries(t, document, "-config", "a, b"); got[len(got)-1].Fix != fixTemplate {
		t.Errorf("got %+v", got)
	}
}

func TestGitHubAnnotations(t *testing.T) {
	got := runOn(configured(t), "-config", "a, b", "-format", "github")
	lines := strings.Split(got.stdout, "\n")
	if want := `::error file=a%2C b/main.tf,line=5,title=Mayfly audit (known)::module.theirs.aws_mq_broker.it["%250A\n::stop-commands::[a](b){0}"] ` +
		"password is known to hold a secret, inside the module corp/app/aws. Way out: none yet."; lines[1] != want || got.code != Found {
		t.Errorf("got:\n%s", got.stdout)
	}
}

// sarifSchema reads the standard's schema out of a library's source, which does not export it.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	t.Helper()
	library, err := build.Import(reflect.TypeFor[sarif.Report]().PkgPath(), ".", build.FindOnly)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(library.Dir, "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewBytesLoader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

func TestSARIFIsValid(t *testing.T) {
	schema, document := sarifSchema(t), configured(t)
	for _, args := range [][]string{{"-config", "a, b"}, {"-", "missing"}, {file(t, document)}, {"-allow", file(t, "*")}} {
		log := runOn(document, append(args, "-format", "sarif")...).stdout
		if result, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(log)); err != nil {
			t.Fatal(err)
		} else if !result.Valid() {
			t.Errorf("%v: %v", args, result.Errors())
		}
	}
}

func TestSARIFFingerprintsComeFromNamesAlone(t *testing.T) {
	document := configured(t)
	fingerprints := func(document string, args ...string) (all []string) {
		var log sarifLog
		if err := json.Unmarshal([]byte(runOn(document, append(args, "-format", "sarif")...).stdout), &log); err != nil {
			t.Fatal(err)
		}
		for _, rule := range log.Runs[0].Tool.Driver.Rules {
			if rule.Short.Text == "" || rule.Full.Text == "" || rule.Help.Text == "" {
				t.Errorf("GitHub requires more than %+v", rule)
			}
		}
		for _, result := range log.Runs[0].Results {
			all = append(all, result.Fingerprints["place/v1"])
			if result.Fingerprints["primaryLocationLineHash"] != all[len(all)-1] {
				t.Errorf("GitHub would not use %v", result.Fingerprints)
			}
			if strings.Contains(result.Message.Text, "](") {
				t.Errorf("%q has a link", result.Message.Text)
			}
		}
		return all
	}
	first := fingerprints(document)
	if rotated := fingerprints(strings.ReplaceAll(document, password, token), "-config", "a, b"); !slices.Equal(rotated[:4], first) {
		t.Errorf("got %q, and then %q", first, rotated)
	}
	masked := fingerprints(state(resource("kubernetes_secret.it", `{"data": {"`+password+`": "v", "`+token+`": "v"}}`)))
	if all := slices.Concat(masked, first); len(slices.Compact(slices.Sorted(slices.Values(all)))) != 6 {
		t.Errorf("got %q", all)
	}
}
