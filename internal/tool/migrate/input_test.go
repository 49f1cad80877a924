package migrate

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadInputChangesNothing(t *testing.T) {
	nested := func(open, end string) texts {
		return texts{"b.tf": "locals {\n a = " + strings.Repeat(open, 100_000) + "1" + strings.Repeat(end, 100_000) + "\n}"}
	}
	for _, test := range []struct {
		want    string
		others  texts
		arrange func(*folder)
		args    []string
	}{
		{want: "b.tf:1: not valid HCL", others: texts{"b.tf": "resource {"}},
		{want: "b.tf:2: brackets and operators nest more than 1000 deep", others: nested("[", "]")},
		{want: "nest more than 1000 deep", others: nested("!", "")},
		{want: "nest more than 1000 deep", others: nested("true ? 1 : ", "")},
		{want: "nest more than 1000 deep", others: nested(`"${`, `}"`)},
		{want: "nest more than 1000 deep", others: texts{"b.tf.json": strings.Repeat("[", 100_000)}},
		{want: `module "m": there is no folder`, others: texts{"b.tf": `module "m" { source = "./m" }`}},
		{want: "calls itself", others: texts{"b.tf": `module "m" { source = "./m" }`, "m/m.tf": `module "up" { source = "../" }`}},
		{want: "belong to another configuration", others: texts{"terraform.tfstate": stateOf("aws_vpc.a", `"attributes": {}`)}},
		{want: "terraform.tfstate: ", others: texts{"terraform.tfstate": "{hunter2"}},
		{want: "show -json", others: texts{"terraform.tfstate": `{"format_version": "1.0"}`}},
		{want: "cannot write z.tf", others: texts{"z.tf": secret}, arrange: func(f *folder) { f.ok(os.Chmod(f.path("z.tf"), 0o400)) }},
		{want: "bad flag", args: []string{"-hunter2"}},
		{want: "lacks its value", args: []string{"-state", ""}},
		{want: "one folder", args: []string{"other"}},
		{want: "absent.tfstate: ", args: []string{"-state", "absent.tfstate"}},
		{want: "-cli, which is not given", args: []string{"--", "-var=a=hunter2"}},
		{want: "absent-cli", args: []string{"-cli", "absent-cli"}},
		{want: "runs none of these folders", args: []string{"-cli", "terragrunt"}},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, test.others)
			f.write(texts{"main.tf": parameter})
			if test.arrange != nil {
				test.arrange(f)
			}
			before := f.read()
			printed := f.expect(CouldNotTell, append([]string{"-write"}, test.args...)...)
			f.contains(printed, test.want)
			if !maps.Equal(f.read(), before) || strings.Contains(printed, "hunter2") {
				t.Errorf("a file changed, or the input was quoted: %s", printed)
			}
		})
	}
}

func TestALongFileIsNotADeepOne(t *testing.T) {
	newFolder(t, texts{"main.tf": parameter + "locals {\n a = [\n" + strings.Repeat("(1 + 2) * 3,\n", 5000) + "]\n}"}).expect(Stepped)
}

func TestAStateIsOptionalAndMayLag(t *testing.T) {
	for _, others := range []texts{
		{"b.tf": lines("terraform", `backend "s3" {}`), "terraform.tfstate": "stale"},
		{"terraform.tfstate.d/old/terraform.tfstate": ""},
		{"terraform.tfstate": stateOf("random_password.it", `"attributes": {"result": "`+inState+`"}`)},
	} {
		f := newFolder(t, others)
		f.write(texts{"main.tf": password})
		f.contains(f.finish(), "1 moved, 0 left")
	}
}

func TestNothingOutsideTheFolderIsWritten(t *testing.T) {
	for _, args := range [][]string{nil, {"-recursive"}} {
		f := newFolder(t, texts{
			"main.tf":         `module "m" { source = "./linked" }` + "\n" + secret,
			"../beside/m.tf":  parameter,
			"../outside.tf":   parameter,
			"../versions.txt": "",
		})
		f.ok(os.Symlink("../beside", f.path("linked")))
		f.ok(os.Symlink("../outside.tf", f.path("outside.tf")))
		f.ok(os.Symlink("../versions.txt", f.path("versions.tf")))
		before := f.read()
		f.contains(f.finish(args...), "outside the folder that was given", "1 moved, 2 left")
		after := f.read()
		for name, text := range before {
			if !filepath.IsLocal(name) && after[name] != text {
				t.Errorf("%s changed", name)
			}
		}
		f.contains(after["mayfly_versions.tf"], providerSource)
	}
}

func TestAFileKeepsItsPermissionsAndItsByteOrderMark(t *testing.T) {
	f := newFolder(t, texts{"main.tf": "\uFEFF" + parameter})
	f.ok(os.Chmod(f.path("main.tf"), 0o640)) //nolint:gosec // Any mode but the default.
	f.finish()
	info, err := os.Stat(f.path("main.tf"))
	f.ok(err)
	if text := f.read()["main.tf"]; info.Mode() != 0o640 || !strings.HasPrefix(text, "\uFEFFresource \"mayfly_ssm_parameter\" \"it\" { value_wo = ") {
		t.Errorf("got mode %v and %q", info.Mode(), text)
	}
}

// The line ends inside a heredoc are part of its value.
func TestAHeredocKeepsItsLineEndsInAFileThatMixesThem(t *testing.T) {
	const heredoc = "<<EOT\none\nEOT\n"
	f := newFolder(t, texts{"main.tf": "# Saved on Windows.\r\n" + lines(`resource "aws_ssm_parameter" "it"`, "value = "+heredoc) +
		user("input = aws_ssm_parameter.it.value")})
	f.finish()
	if text := f.read()["main.tf"]; strings.Count(text, heredoc) != 2 {
		t.Errorf("got %q", text)
	}
}

func TestABugIsNotTakenForAChange(t *testing.T) {
	f := newFolder(t, texts{"main.tf": parameter})
	var printed strings.Builder
	// Reading from nil panics.
	if code := Run([]string{f.dir, "-write", "-state", "-"}, nil, &printed, &printed); code != CouldNotTell || f.read()["main.tf"] != parameter {
		t.Errorf("got exit code %d", code)
	}
	f.contains(printed.String(), "this is a bug")
}
