package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func load(t *testing.T, all files) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range all {
		path := filepath.Join("root", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load("root")
}

func mustLoad(t *testing.T, all files) *Config {
	t.Helper()
	config, err := load(t, all)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestLocate(t *testing.T) {
	config := mustLoad(t, files{
		"main.tf": "\uFEFF" + strings.ReplaceAll(`resource "a_b" "c" {
  data = {
    one     = 1
    "t.key" = 2
  }
  dynamic "set" {
    for_each = []
    content {
      value = 1
    }
  }
}
module "own" { source = "./own" }
module "far" { source = "git::https://me:hunter2@example.com/far.git?sshkey=abc" }
module "beside" { source = "../beside" }
provider "aws" { alias = "west" }
module "unseen" { source = "a/b/c" }
`, "\n", "\r\n"),
		"more.tf.json":                       "{\"output\": {\"o\": {\n\"value\": 1}}}",
		"own/main.tf":                        "\ndata \"a_b\" \"c\" {}\nvariable \"v\" {}",
		"../beside/main.tf":                  `resource "a_b" "c" {}`,
		".terraform/modules/modules.json":    `{"Modules": [{"Key": "far", "Dir": ".terraform/modules/far"}]}`,
		".terraform/modules/far/main.tf":     `module "sub" { source = "./sub" }`,
		".terraform/modules/far/sub/main.tf": `resource "a_b" "c" {}`,
	})
	for query, want := range map[string]string{
		"a_b.c[0] result":                    "root/main.tf:1",
		"a_b.c data t.key":                   "root/main.tf:4",
		"a_b.c data other":                   "root/main.tf:2",
		"a_b.c set value":                    "root/main.tf:9",
		"provider.aws.west":                  "root/main.tf:16",
		"output.o value":                     "root/more.tf.json:2",
		`module.own["a].\"b"].data.a_b.c[*]`: "root/own/main.tf:2",
		"module.own.var.v":                   "root/own/main.tf:3",
		"module.beside.a_b.c":                "beside/main.tf:1",
		"module.far[0].module.sub.a_b.c":     "root/.terraform/modules/far/sub/main.tf:1 git::https://example.com/far.git from root/main.tf:14",
		"module.unseen.a_b.c":                "root/main.tf:17 a/b/c from root/main.tf:17",
		"a_b.absent":                         "",
		"module.absent.a_b.c":                "",
	} {
		words, got := strings.Fields(query), ""
		if place, found := config.Locate(words[0], words[1:]...); found {
			if got = fmt.Sprintf("%s:%d", place.Path, place.Line); place.Call != nil {
				got += fmt.Sprintf(" %s from %s:%d", place.Source, place.Call.Path, place.Call.Line)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	for want, all := range map[string]files{
		"root/main.tf:2: not valid HCL":         {"main.tf": "locals {\n a = \"hunter2\n}"},
		"root/a.tf.json:1: not valid HCL":       {"a.tf.json": "{hunter2"},
		"Wrong number of labels":                {"main.tf": `resource "a" {}`},
		`module "m": there is no folder ./gone`: {"main.tf": `module "m" { source = "./gone" }`},
		"the module calls itself":               {"main.tf": `module "m" { source = "./" }`},
		"var.a is also declared at root/a.tf:1": {"a.tf": `variable "a" {}`, "b.tf": `variable "a" {}`},
		"root has no .tf files":                 {"notes.txt": ""},
	} {
		if _, err := load(t, all); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReferencesSayWhatTheyTake(t *testing.T) {
	for expr, want := range map[string]string{
		`a_b.one.x`:                              "x",
		`resource.a_b.one["x"]`:                  "x",
		`a_b.one.m[0].name`:                      "m.name",
		`a_b.one[*].x`:                           "x",
		`a_b.one`:                                "whole",
		`a_b.one[path.root]`:                     "whole",
		`a_b.many["x"].y`:                        `["x"] y`,
		`a_b.many.x.y`:                           `.x y`,
		`a_b.many[each.key].m[count.index].name`: "[each.key] m.name",
		`a_b.many[*].m[0].name`:                  "[*] m.name",
		`a_b.many.*.y[0]`:                        ".* y",
		`a_b.many[0]`:                            "[0] whole",
		`values(a_b.many)[0].y`:                  "y values",
		`{ for k, v in a_b.many : k => f(v.y) if v.z }`:   "y z f",
		`[for v in a_b.many : g(v)]`:                      "whole g",
		`[for v in a_b.one.x : [for w in v : g(w)]]`:      "x g",
		`[for a_b in [] : a_b.one]`:                       "",
		"<<E\n%{ for v in a_b.many }${v.y}%{ endfor }\nE": "y",
	} {
		config := mustLoad(t, files{"main.tf": "resource \"a_b\" \"one\" {}\nresource \"a_b\" \"many\" { count = 1 }\nlocals {\n it = " + expr + "\n}"})
		var got []string
		for _, ref := range config.Find("local.it").Refs {
			got = append(got, ref.From.File.Text(ref.Key))
			for _, pick := range ref.Picks {
				got = append(got, strings.Join(pick.Path, "."))
			}
			if ref.Whole {
				got = append(got, "whole")
			}
			got = append(got, ref.Functions...)
		}
		if text := strings.TrimSpace(strings.Join(got, " ")); text != want {
			t.Errorf("%s: got %q, want %q", expr, text, want)
		}
	}
}

func flowing() files {
	return files{
		"main.tf": `
ephemeral "a_b" "key" {}
locals {
  both  = { key = ephemeral.a_b.key.value, host = "db" }
  host  = templatefile("f", { host = local.both.host })
  each  = [for v in local.both : provider::x::y(v)]
  clean = templatestring(local.host, { key = local.both.key })
}
module "app" {
  source   = "./app"
  for_each = {}
  key      = local.both.key
}
output "names" { value = [for app in module.app : templatefile("f", { name = app.name })] }
resource "a_b" "user" {
  depends_on = [module.app]
  dynamic "rule" {
    for_each = module.app["a"].key
    content {}
  }
}`,
		"more.tf.json": `{"locals": {"json": {"a": ["${templatefile(\"f\", local.both)}"]}}}`,
		"app/main.tf": `
variable "key" { ephemeral = true }
output "name" { value = "app" }
output "key" {
  value     = templatefile("f", { key = var.key })
  ephemeral = true
}`,
	}
}

func describe(refs []*Ref) []string {
	var all []string
	for _, ref := range refs {
		all = append(all, strings.TrimSpace(ref.From.FullAddress()+" "+strings.Join(ref.Argument, ".")+" "+ref.HashedBy()))
	}
	slices.Sort(all)
	return all
}

func TestAValueIsFollowedThroughLocalsAndModules(t *testing.T) {
	config := mustLoad(t, flowing())
	got := describe(Follow(config.Find("ephemeral.a_b.key").Uses))
	want := []string{
		"a_b.user dynamic.for_each", "local.both value", "local.clean value", "local.each value provider::x::y",
		"local.json value templatefile", "module.app key", "module.app.output.key value templatefile",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := describe(config.HashedEphemerals()), []string{want[3], want[4], want[6]}; !slices.Equal(got, want) {
		t.Errorf("hashed: got %q, want %q", got, want)
	}
}

func TestDependenciesFollowOnlyTheOutputsThatAreRead(t *testing.T) {
	config := mustLoad(t, flowing())
	key := config.Find("ephemeral.a_b.key")
	if Dependencies(config.Find("output.names").Refs)[key] != nil || Dependencies(config.Find("a_b.user").Refs)[key] == nil {
		t.Error("only the resource depends on the key")
	}
}
