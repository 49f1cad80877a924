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
		"syntax": {"broken/main.tf": "locals {\n a = [\n" + calling("../shared")},
		"cycle":  {"broken/main.tf": calling("../shared") + `module "again" { source = "../broken" }`},
		"unit":   {"broken/terragrunt.hcl": "inputs = {\n" + lines("terraform", `source = "../shared"`)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, broken)
			f.write(texts{"a/main.tf": calling("../shared") + secret, "shared/main.tf": calling("./inner"), "shared/inner/main.tf": parameter})
			f.contains(f.finish("-recursive"), "broken cannot be read, so it is left", "mend that folder", "1 moved, 1 left")
			if f.read()["shared/inner/main.tf"] != parameter {
				t.Error("a module that the folder shares was changed")
			}
		})
	}
}

func TestALinkedFileChangesOnlyIfItCanForAllItsFolders(t *testing.T) {
	f := newFolder(t, texts{"shared/secrets.tf": password, "a/main.tf": "", "b/main.tf": user("input = random_password.it.result")})
	for _, folder := range []string{"a", "b"} {
		f.ok(os.Symlink("../shared/secrets.tf", f.path(folder+"/secrets.tf")))
	}
	f.contains(f.finish("-recursive"), "cannot change it alike", "0 moved, 1 left")
	f.write(texts{"b/main.tf": ""})
	if listed := f.lists("-recursive"); len(listed.Moved) != 2 || listed.Moved[1].Root != "b" {
		t.Errorf("got %v", listed)
	}
	f.contains(f.finish("-recursive"), "1 moved, 0 left")
	if target, _ := os.Readlink(f.path("a/secrets.tf")); target == "" || strings.Count(f.read()["shared/secrets.tf"], "moved {") != 1 {
		t.Errorf("the link is %q, and the files are %v", target, f.read())
	}
}

func TestAFolderWithNoSecretGetsNoProviderBlockThroughALink(t *testing.T) {
	const provider = "provider \"aws\" { region = \"a\" }\n"
	f := newFolder(t, texts{"shared/provider.tf": provider, "a/main.tf": parameter, "b/main.tf": ""})
	for _, folder := range []string{"a", "b"} {
		f.ok(os.Symlink("../shared/provider.tf", f.path(folder+"/provider.tf")))
	}
	f.finish("-recursive")
	if after := f.read(); after["shared/provider.tf"] != provider || !strings.Contains(after["a/mayfly.tf"], `region = "a"`) {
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
