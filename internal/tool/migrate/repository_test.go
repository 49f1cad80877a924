package migrate

import (
	"os"
	"strings"
	"testing"
)

func calling(source string) string {
	return `module "m" { source = "` + source + `" }` + "\n"
}

func TestAFolderThatCannotBeReadIsLeftWithWhatItShares(t *testing.T) {
	for name, broken := range map[string]texts{
		"syntax": {"broken/main.tf": "locals {\n a = [\n" + calling("../common")},
		"cycle":  {"broken/main.tf": calling("../common") + `module "again" { source = "../broken" }`},
		"unit":   {"broken/terragrunt.hcl": "inputs = {\n" + lines("terraform", `source = "../common"`)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, broken)
			f.write(texts{"a/main.tf": calling("../common") + secret, "common/main.tf": calling("./inner"), "common/inner/main.tf": parameter})
			f.contains(f.finish("-recursive"), "broken cannot be read, so it is left", "mend that folder", "1 moved, 1 left")
			if f.read()["common/inner/main.tf"] != parameter {
				t.Error("a module that the folder shares was changed")
			}
		})
	}
}

func TestALinkedFileChangesOnlyIfItCanForAllItsFolders(t *testing.T) {
	f := newFolder(t, texts{"common/secrets.tf": password, "a/main.tf": "", "b/main.tf": user("input = random_password.it.result")})
	for _, folder := range []string{"a", "b"} {
		f.ok(os.Symlink("../common/secrets.tf", f.path(folder+"/secrets.tf")))
	}
	f.contains(f.finish("-recursive"), "cannot change it alike", "0 moved, 1 left")
	f.write(texts{"b/main.tf": ""})
	if listed := f.lists("-recursive"); len(listed.Moved) != 2 || listed.Moved[1].Root != "b" {
		t.Errorf("got %v", listed)
	}
	f.contains(f.finish("-recursive"), "1 moved, 0 left")
	if target, _ := os.Readlink(f.path("a/secrets.tf")); target == "" || strings.Count(f.read()["common/secrets.tf"], "moved {") != 1 {
		t.Errorf("the link is %q, and the files are %v", target, f.read())
	}
}

func TestAFolderWithNoSecretGetsNoProviderBlockThroughALink(t *testing.T) {
	const provider = "provider \"aws\" { region = \"a\" }\n"
	f := newFolder(t, texts{"common/provider.tf": provider, "a/main.tf": parameter, "b/main.tf": ""})
	for _, folder := range []string{"a", "b"} {
		f.ok(os.Symlink("../common/provider.tf", f.path(folder+"/provider.tf")))
	}
	f.finish("-recursive")
	if after := f.read(); after["common/provider.tf"] != provider || !strings.Contains(after["a/mayfly.tf"], `region = "a"`) {
		t.Errorf("got %v", after)
	}
}

func TestTerragruntUnitsAreFoundByTheirSource(t *testing.T) {
	const generate = `generate "provider" {;path = "provider.tf";if_exists = "overwrite";contents = file("provider.txt");}`
	for _, source := range []string{
		`"../../modules//app"`,
		`"${dirname(find_in_parent_folders("root.hcl"))}/../modules/app"`,
		`"git::../..//modules/app?ref=${run_cmd("ref")}"`,
		`get_env("LOCAL") == "" ? "git::https://example.com/shop//modules/app?ref=v1" : "elsewhere"`,
	} {
		f := newFolder(t, texts{
			"modules/app/main.tf":      parameter,
			"live/provider.txt":        `provider "aws" { region = "${var.region}-1" }`,
			"live/root.hcl":            strings.ReplaceAll(generate, ";", "\n"),
			"live/prod/terragrunt.hcl": lines("include", `path = find_in_parent_folders("root.hcl")`) + lines("terraform", "source = "+source),
		})
		if listed := f.lists("-recursive"); len(listed.Moved) != 1 || listed.Moved[0].Root != "live/prod" {
			t.Errorf("%s: got %v", source, listed)
		}
		f.finish("-recursive")
		f.contains(f.read()["live/root.hcl"], `region = "$${var.region}-1"`, providerSource)
	}
}

func TestAUnitWhoseSettingsAreComputedMovesOnceItsOwnerAddsMayflys(t *testing.T) {
	theirs := lines(`generate "provider"`, `path = "provider.tf"; contents = run_cmd("provider")`)
	f := newFolder(t, texts{"main.tf": parameter, "terragrunt.hcl": theirs})
	f.contains(f.finish(), `add generate "mayfly"`, "0 moved, 1 left")
	f.write(texts{"terragrunt.hcl": theirs + lines(`generate "mayfly"`, `path = "mayfly_provider_override.tf"; contents = run_cmd("mayfly")`)})
	f.contains(f.finish(), "1 moved, 0 left")
	f.contains(f.read()["mayfly_override.tf"], providerSource)
}

func TestAModuleThatAnUnknownUnitMayRunIsLeft(t *testing.T) {
	f := newFolder(t, texts{"live/terragrunt.hcl": lines("terraform", "source = local.computed"), "modules/app/main.tf": parameter})
	f.contains(f.finish("-recursive"), "cannot be found from its source", "0 moved, 1 left")
}

func TestTerragruntsProviderIsCopiedOnlyIfItIsCertain(t *testing.T) {
	generate := func(label, path, more string) string {
		return lines(`generate "`+label+`"`, `path = "`+path+`"; contents = "provider \"aws\" { region = \"`+label+`\" }";`+more)
	}
	source := lines("terraform", `source = "../app"`)
	for want, all := range map[string]texts{
		"another file overrides it": {"live/terragrunt.hcl": source + generate("a", "a.tf", "") + generate("b", "b_override.tf", "")},
		"only it can work out":      {"live/terragrunt.hcl": source + generate("a", "a.tf", "disable = local.off")},
		"0 moved, 1 left":           {"live/terragrunt.hcl": source + "generate = local.common.generate\n"},
		"is used in a file that Terragrunt generates": {
			"live/terragrunt.hcl": source, "live/own.tf": `output "o" { value = aws_ssm_parameter.it.arn }`},
		"get different text": {
			"root.hcl":             generate("a", "a.tf", `if_exists = "skip"`),
			"live/terragrunt.hcl":  source + lines("include", `path = "../root.hcl"`),
			"other/terragrunt.hcl": lines("include", `path = "../root.hcl"`), "other/a.tf": `provider "aws" { region = "own" }`},
		"configures Mayfly itself": {
			"root.hcl":             generate("a", "a.tf", ""),
			"live/terragrunt.hcl":  source + lines("include", `path = "../root.hcl"`),
			"other/terragrunt.hcl": lines("include", `path = "../root.hcl"`), "other/main.tf": `provider "mayfly" {}`},
	} {
		f := newFolder(t, all)
		f.write(texts{"app/main.tf": parameter})
		f.contains(f.finish("-recursive"), want, "0 moved, 1 left")
	}

	f := newFolder(t, texts{"live/terragrunt.hcl": source, "live/provider.tf": `provider "aws" { region = "own" }`, "app/main.tf": parameter})
	f.finish("-recursive")
	f.contains(f.read()["live/terragrunt.hcl"], `region = "own"`)

	f = newFolder(t, texts{"live/terragrunt.hcl": source + generate("a", "main.tf", `if_exists = "skip"`), "app/main.tf": parameter})
	f.contains(f.finish("-recursive"), "1 moved")
	if strings.Contains(f.read()["live/terragrunt.hcl"], providerName) {
		t.Error("Mayfly got the settings of a block that Terragrunt skips")
	}
}

func TestAFolderWithAStateIsARootEvenIfItIsCalled(t *testing.T) {
	f := newFolder(t, texts{
		"app/main.tf": password + `output "o" { value = random_password.it.result }`, "app/terraform.tfstate": "", "app/test/main.tf": calling("../"),
	})
	f.contains(f.finish("-recursive"), "a root module's output")
}

func TestASubmoduleThatIsNotFetchedIsSomeoneElsesModule(t *testing.T) {
	f := newFolder(t, texts{"main.tf": parameter + calling("./vendor/modules/a")})
	f.ok(os.Mkdir(f.path("vendor"), 0o700))
	f.contains(f.finish(), "1 moved, 0 left")
}
