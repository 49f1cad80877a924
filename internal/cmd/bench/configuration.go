package main

import (
	"fmt"
	"os/exec"
	"strings"

	"terraform-provider-mayfly/internal/tool/migrate/migratetest"
)

// serviceBlocks is one service's five blocks. Two move at once, and the password takes two steps.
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

func (b *bench) configuration() {
	sizes := []int{2000, 20000}
	names := []string{"audit -config", "migrate, first step", "migrate, second step"}
	var runs []func() sample
	for _, blocks := range sizes {
		first, second := b.stackOf(blocks), b.stackOf(blocks)
		b.subcommand(second, "migrate -write")
		check(migratetest.Apply(second, nil))
		runs = append(runs,
			func() sample { return b.subcommand(first, "audit -config . terraform.tfstate") },
			func() sample { return b.subcommand(first, "migrate") },
			func() sample { return b.subcommand(second, "migrate") })
	}
	got := inTurn(runs)
	for i, name := range names {
		small, large := got[i], got[len(names)+i]
		fmt.Printf("  %-22s %7.3f s %7.3f s => ten times the blocks take %.1f times the time\n",
			name, small.seconds, large.seconds, large.seconds/small.seconds)
	}
}

// stackOf returns a folder with all the blocks in one file, and their state.
func (b *bench) stackOf(blocks int) string {
	var text strings.Builder
	for i := range blocks / 5 {
		text.WriteString(strings.ReplaceAll(serviceBlocks, "NAME", fmt.Sprint("service", i)))
	}
	dir := must(b.NewWorkspace(b.Stack.Tool("env", "terraform"))).Dir
	check(migratetest.Files{"main.tf": text.String()}.Write(dir))
	check(migratetest.Apply(dir, nil))
	return dir
}

// subcommand runs one that must find something, which both report by exit status 2.
func (b *bench) subcommand(dir, arguments string) sample {
	command := exec.CommandContext(b.ctx, b.Stack.Binary, strings.Fields(arguments)...) //nolint:gosec // The provider that the sandbox built.
	command.Dir = dir
	return timeToExit(command, 2)
}
