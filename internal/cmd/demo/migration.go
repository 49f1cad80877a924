package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"

	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/inventory"
	"terraform-provider-mayfly/internal/tool/migrate"
)

// usualWay needs only hashicorp/kubernetes, which spares the demo the download of hashicorp/aws.
const usualWay = `variable "namespace" {}

data "kubernetes_secret_v1" "owner" {
  metadata {
    name      = "db-owner"
    namespace = var.namespace
  }
}

resource "kubernetes_secret_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = var.namespace
  }
  data = { url = "postgres://shop:${data.kubernetes_secret_v1.owner.data.password}@db/shop" }
}
`

// migration audits a stack, has migrate rewrite it, audits it again, and rotates what was exposed.
func (d *demo) migration(ctx context.Context) error {
	d.err = errors.Join(d.tenant.Stack.Cluster.Do(ctx, http.MethodPost, d.tenant.SecretsPath(), ownerSecret()), d.workspace.Write("main.tf", usualWay))

	d.step("1. Audit a stack that copies a password the usual way")
	d.terraform(ctx, "init")
	d.terraform(ctx, "apply -auto-approve")
	d.subcommand(ctx, audit.Found, "audit terraform.tfstate")
	before, err1 := d.tenant.KubernetesSecret(ctx, "shop")

	d.step("2. Migrate it in one step: one change, and one apply")
	d.subcommand(ctx, migrate.Stepped, "migrate")
	d.subcommand(ctx, migrate.Stepped, "migrate -write")
	d.terraform(ctx, "init")
	d.terraform(ctx, "apply -auto-approve", "has moved to", "Apply complete")

	d.step("3. Audit it again")
	d.subcommand(ctx, audit.Clean, "audit terraform.tfstate")
	after, err2 := d.tenant.KubernetesSecret(ctx, "shop")
	if d.err != nil {
		return d.err
	} else if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if after.UID != before.UID || string(after.Data["url"]) != string(before.Data["url"]) {
		return errors.New("the migration changed the live Secret")
	}
	fmt.Println("   The live Secret is the same object, with the same value.")

	d.step("4. Older copies of the state still hold that password, until it is rotated")
	d.subcommand(ctx, inventory.Late, "inventory -fail-exposed terraform.tfstate")
	fmt.Println("   Cluster  The password in the Secret db-owner is rotated")
	d.err = errors.Join(d.err, d.tenant.Stack.Cluster.Do(ctx, http.MethodPut, d.tenant.SecretsPath()+"/db-owner", ownerSecret()))
	d.terraform(ctx, "apply -auto-approve", "Apply complete")
	d.subcommand(ctx, inventory.InTime, "inventory -fail-exposed terraform.tfstate")
	return d.err
}

func ownerSecret() string {
	return fmt.Sprintf(`{"metadata": {"name": "db-owner"}, "stringData": {"password": %q}}`, rand.Text())
}

// subcommand runs the provider's binary in the workspace. It must exit with the given code.
func (d *demo) subcommand(ctx context.Context, want int, arguments string) {
	if d.err != nil {
		return
	}
	command := exec.CommandContext(ctx, d.tenant.Stack.Binary, strings.Fields(arguments)...) //nolint:gosec // The provider that the sandbox built.
	command.Dir = d.workspace.Dir
	report, err := command.CombinedOutput()
	code := command.ProcessState.ExitCode()
	fmt.Println("   $ terraform-provider-mayfly", arguments)
	for line := range strings.Lines(string(report)) {
		fmt.Println(strings.TrimRight("       "+line, " \n"))
	}
	fmt.Printf("       (exit status %d)\n", code)
	if code != want {
		d.err = errors.Join(fmt.Errorf("%s was meant to exit %d", arguments, want), err)
	}
}
