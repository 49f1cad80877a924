package main

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"strings"

	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

// serviceBlocks is one service's five blocks. Three of them move.
const serviceBlocks = `
resource "random_password" "NAME" {
  length = 32
}

locals {
  NAME_url = "postgres://NAME:${random_password.NAME.result}@db/NAME"
}

resource "aws_ssm_parameter" "NAME" {
  name  = "/NAME/url"
  type  = "SecureString"
  value = local.NAME_url
}

resource "kubernetes_secret_v1" "NAME" {
  metadata {
    name = "NAME"
  }
  data = { url = local.NAME_url }
}

output "NAME" {
  value = aws_ssm_parameter.NAME.arn
}
`

// configuration times each command on an input, and on one that is ten times as large.
func (b *bench) configuration() {
	for _, test := range []struct {
		name, arguments string
		size            int
		files           func(size int) migratetest.Files
	}{
		{"audit -config, 2,000 blocks", "audit -config . terraform.tfstate", 2000, oneFile},
		{"migrate, 2,000 blocks", "migrate", 2000, oneFile},
		{"migrate, 1,000 keys", "migrate", 1000, oneSecret},
		{"migrate -recursive, 400 files", "migrate -recursive", 400, repository},
	} {
		var runs []func() sample
		for _, size := range []int{test.size, 10 * test.size} {
			dir := must(b.NewWorkspace(b.Stack.Tool("env", "terraform"))).Dir
			check(test.files(size).Write(dir))
			runs = append(runs, func() sample { return b.subcommand(dir, test.arguments) })
		}
		got := inTurn(runs)
		fmt.Printf("  %-30s %7.3f s %7.3f s => ten times as many take %.1f times the time\n",
			test.name, got[0].seconds, got[1].seconds, got[1].seconds/got[0].seconds)
	}
}

func service(i int) string {
	return strings.ReplaceAll(serviceBlocks, "NAME", fmt.Sprint("service", i))
}

// oneFile has all the blocks in one file, and a state with their passwords.
func oneFile(blocks int) migratetest.Files {
	var code, resources []string
	for i := range blocks / 5 {
		code = append(code, service(i))
		resources = append(resources, fmt.Sprintf(
			`{"mode": "managed", "type": "random_password", "name": "service%d", "instances": [{"attributes": {"result": %q}}]}`, i, rand.Text()))
	}
	return migratetest.Files{
		"main.tf":           strings.Join(code, ""),
		"terraform.tfstate": `{"version": 4, "lineage": "bench", "resources": [` + strings.Join(resources, ",") + "]}",
	}
}

// oneSecret has one Secret whose keys all come from one JSON secret.
func oneSecret(keys int) migratetest.Files {
	var items strings.Builder
	for i := range keys {
		fmt.Fprintf(&items, "    key%d = jsondecode(data.aws_ssm_parameter.all.value).key%[1]d\n", i)
	}
	return migratetest.Files{"main.tf": "data \"aws_ssm_parameter\" \"all\" { name = \"/all\" }\n" +
		"resource \"kubernetes_secret_v1\" \"all\" {\n  data = {\n" + items.String() + "  }\n}\n"}
}

// repository has roots of three files. Each calls a module of its own, and one that they all share.
func repository(files int) migratetest.Files {
	all := migratetest.Files{"modules/shared/main.tf": service(0)}
	for i := range files / 4 {
		root := fmt.Sprint("roots/", i, "/")
		all[root+"providers.tf"] = "provider \"aws\" { region = \"eu-west-1\" }\nprovider \"kubernetes\" { config_path = \"kube\" }\n"
		all[root+"modules.tf"] = "module \"own\" { source = \"./own\" }\nmodule \"shared\" { source = \"../../modules/shared\" }\n"
		all[root+"main.tf"], all[root+"own/main.tf"] = service(1), service(2)
	}
	return all
}

// subcommand runs one that must find something, which both report by exit status 2.
func (b *bench) subcommand(dir, arguments string) sample {
	command := exec.CommandContext(b.ctx, b.Stack.Binary, strings.Fields(arguments)...) //nolint:gosec // The provider that the sandbox built.
	command.Dir = dir
	return timeToExit(command, 2)
}
