package migrate

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadInputChangesNothing(t *testing.T) {
	const another = `{"version": 4, "lineage": "x", "resources": [{"mode": "managed", "type": "aws_vpc", "name": "a", "instances": [{"attributes": {}}]}]}`
	workspace := "terraform.tfstate.d/prod/terraform.tfstate"
	// missSteps leaves a second workspace behind.
	missSteps := func(applied, missed int) func(*folder) {
		return func(f *folder) {
			for n := range applied + missed {
				if n == applied {
					state, err := os.ReadFile(f.path("terraform.tfstate"))
					f.ok(err)
					defer f.write(files{workspace: string(state)})
				}
				f.expect(Stepped, "-write")
				f.apply()
			}
		}
	}
	for _, test := range []struct {
		want    string
		main    string
		arrange func(*folder)
		args    []string
	}{
		{want: "b.tf:1: not valid HCL", arrange: func(f *folder) { f.write(files{"b.tf": "resource {"}) }},
		{want: `module "m": there is no folder`, arrange: func(f *folder) { f.write(files{"b.tf": `module "m" { source = "./m" }`}) }},
		{want: "belong to another configuration", arrange: func(f *folder) { f.write(files{"terraform.tfstate": another}) }},
		{want: "terraform.tfstate: ", arrange: func(f *folder) { f.write(files{"terraform.tfstate": "{hunter2"}) }},
		{want: "no given state holds any", arrange: func(f *folder) {
			f.write(files{"terraform.tfstate": `{"version": 4, "lineage": "x", "resources": []}`})
		}},
		{want: "show -json", arrange: func(f *folder) { f.write(files{"terraform.tfstate": `{"format_version": "1.0"}`}) }},
		{want: "has no local state", arrange: func(f *folder) { f.ok(os.Remove(f.path("terraform.tfstate"))) }},
		{want: "the state is in a backend", arrange: func(f *folder) { f.write(files{"b.tf": lines("terraform", `backend "s3" {}`)}) }},
		{want: workspace + ": it lags the configuration, at aws_ssm_parameter.it", arrange: missSteps(0, 1)},
		{want: workspace + ": it lags the configuration, at data.aws_ssm_parameter.it", main: reading, arrange: missSteps(0, 1)},
		{want: workspace + ": it lags the configuration, at random_password.it", main: password, arrange: missSteps(0, 1)},
		{want: workspace + ": it lags the configuration, at random_password.it", main: password, arrange: missSteps(1, 1)},
		{want: "cannot write z.tf, so no file was changed: it is read-only", arrange: func(f *folder) {
			f.write(files{"z.tf": secret})
			f.ok(os.Chmod(f.path("z.tf"), 0o400))
		}},
		{want: "bad flag", args: []string{"-hunter2"}},
		{want: "lacks its value", args: []string{"-state", ""}},
		{want: `give it what "terraform state pull"`, arrange: func(f *folder) { f.write(files{"terraform.tfstate": "a.b c"}) }},
		{want: "one folder", args: []string{"other"}},
		{want: "absent.tfstate: ", args: []string{"-state", "absent.tfstate"}},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			if test.main == "" {
				test.main = parameter
			}
			f := newFolder(t, files{"main.tf": test.main}).apply()
			if test.arrange != nil {
				test.arrange(f)
			}
			before := f.read()
			printed := f.expect(CouldNotTell, append(test.args, "-write")...)
			f.contains(printed, test.want)
			if !maps.Equal(f.read(), before) || strings.Contains(printed, "hunter2") {
				t.Errorf("a file changed, or the input was quoted: %s", printed)
			}
		})
	}
}

func TestAnEmptyLocalStateIsAWorkspaceThatWasNeverApplied(t *testing.T) {
	newFolder(t, files{"main.tf": parameter, "terraform.tfstate.d/old/terraform.tfstate": ""}).apply().expect(Stepped)
}

func TestOneInstanceThatIsNotStoredHoldsTheStepBack(t *testing.T) {
	f := newFolder(t, files{"main.tf": withAWS + lines(`resource "random_password" "it"`, "for_each = var.all")})
	f.apply().expect(Stepped, "-write")
	state, err := os.ReadFile(f.apply().path("terraform.tfstate"))
	f.ok(err)
	before, after, _ := strings.Cut(string(state), storeType)
	f.write(files{"terraform.tfstate": before + storeType + strings.Replace(after, `"b"`, `"c"`, 1)})
	f.contains(f.expect(CouldNotTell), "lags")
}

func TestAFailedRenameUndoesTheOthers(t *testing.T) {
	f := newFolder(t, files{"a.tf": "new", "b.tf": "new"})
	f.ok(restore([]change{{path: f.path("a.tf"), before: []byte("old")}, {path: f.path("b.tf")}}))
	if got := f.read(); !maps.Equal(got, files{"a.tf": "old"}) {
		t.Errorf("got %v", got)
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	f := newFolder(t, files{
		"main.tf":         `module "m" { source = "./linked" }` + "\n" + secret,
		"../beside/m.tf":  parameter,
		"../outside.tf":   parameter,
		"../versions.txt": "",
	})
	f.ok(os.Symlink("../beside", f.path("linked")))
	f.ok(os.Symlink("../outside.tf", f.path("outside.tf")))
	f.ok(os.Symlink("../versions.txt", f.path("versions.tf")))
	before := f.read()
	f.contains(f.finish(), "outside the root module's folder, ./linked", "point source at the copy", "a file that is a link")
	after := f.read()
	for name, text := range before {
		if !filepath.IsLocal(name) && after[name] != text {
			t.Errorf("%s changed", name)
		}
	}
	f.contains(after["versions_2.tf"], providerSource)
}

func TestAFileKeepsItsPermissionsAndItsByteOrderMark(t *testing.T) {
	f := newFolder(t, files{"main.tf": "\uFEFF" + parameter})
	f.ok(os.Chmod(f.path("main.tf"), 0o640)) //nolint:gosec // Any mode but the default.
	f.finish()
	info, err := os.Stat(f.path("main.tf"))
	f.ok(err)
	if text := f.read()["main.tf"]; info.Mode() != 0o640 || !strings.HasPrefix(text, "\uFEFFresource \"mayfly_ssm_parameter\" \"it\" { value_wo = ") {
		t.Errorf("got mode %v and %q", info.Mode(), text)
	}
}
