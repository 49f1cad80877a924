// Command demo audits a stack in the sandbox, migrates it and audits it again. Then it
// applies an example, rotates its secret, and searches all that Terraform wrote for both values.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/leakscan"
)

const (
	example    = "examples/complete/json-secret"
	secretName = "prod/shop/db"
)

func main() {
	fmt.Println("Building the provider, and starting moto and kube-apiserver on loopback...")
	sandbox.Main(run)
}

// demo stops at its first error: later steps do nothing.
type demo struct {
	tenant    *sandbox.Tenant
	workspace *sandbox.Workspace
	console   strings.Builder
	err       error
}

func run(ctx context.Context, stack *sandbox.Stack) error {
	for _, part := range []func(*demo, context.Context) error{(*demo).migration, (*demo).rotation} {
		tenant, err := stack.NewTenant(ctx)
		if err != nil {
			return err
		}
		workspace, err := tenant.NewWorkspace(stack.Tool("env", "terraform"))
		if err != nil {
			return err
		}
		if err := part(&demo{tenant: tenant, workspace: workspace}, ctx); err != nil {
			return err
		}
	}
	return nil
}

// rotation delivers a secret from AWS to the cluster, rotates it, and looks for both values.
func (d *demo) rotation(ctx context.Context) error {
	d.workspace.Env["TF_LOG"], d.workspace.Env["TF_LOG_PATH"] = "TRACE", "trace.log"
	d.err = d.workspace.Copy(filepath.Join(d.tenant.Stack.Root, example))
	first, second := "first-"+rand.Text()[:16], "second-"+rand.Text()[:16]

	d.step("5. Store a JSON secret in Secrets Manager, and apply " + example)
	d.store(ctx, first)
	d.terraform(ctx, "init")
	d.terraform(ctx, "apply -auto-approve", "Apply complete")
	d.showSecret(ctx, first)
	d.terraform(ctx, "plan", "No changes")

	d.step("6. Rotate the secret. The configuration stays as it is: no counter to bump")
	d.store(ctx, second)
	d.terraform(ctx, "plan -out=saved.tfplan", "will be updated", "Plan:", "Warning:", "What differs")
	d.terraform(ctx, "apply saved.tfplan", "Apply complete")
	d.showSecret(ctx, second)

	d.step("7. Search for both passwords: raw, base64, hex, and their digests")
	if d.err != nil {
		return d.err
	}
	return d.search(ctx, first, second)
}

func (d *demo) step(title string) {
	if d.err == nil {
		fmt.Printf("\n%s\n", title)
	}
}

func (d *demo) store(ctx context.Context, password string) {
	if d.err == nil {
		value := fmt.Sprintf(`{"user": "shop", "port": 5432, "password": %q}`, password)
		fmt.Printf("   AWS      %s = %s\n", secretName, value)
		d.err = d.tenant.PutSecret(ctx, secretName, value)
	}
}

// terraform runs a command, and shows the line of its output that has each highlight.
func (d *demo) terraform(ctx context.Context, command string, highlights ...string) {
	if d.err != nil {
		return
	}
	var output string
	output, d.err = d.workspace.Run(ctx, strings.Fields(command)...)
	d.console.WriteString(output)
	if len(highlights) > 0 {
		fmt.Printf("   $ terraform %s\n", command)
	}
	lines := strings.Split(output, "\n")
	for _, highlight := range highlights {
		if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, highlight) }); at >= 0 {
			line, _, _ := strings.Cut(strings.TrimSpace(lines[at]), " Either")
			fmt.Printf("       %s\n", line)
		} else if d.err == nil {
			d.err = fmt.Errorf("expected %q in:\n%s", highlight, output)
		}
	}
}

func (d *demo) showSecret(ctx context.Context, password string) {
	if d.err != nil {
		return
	}
	secret, err := d.tenant.KubernetesSecret(ctx, "db")
	fmt.Print("   Cluster  Secret db:")
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		fmt.Printf(" %s=%s", key, secret.Data[key])
	}
	fmt.Println()
	if d.err = err; err == nil && string(secret.Data["password"]) != password {
		d.err = errors.New("the Secret does not hold the password")
	}
}

func (d *demo) search(ctx context.Context, passwords ...string) error {
	places, err := d.workspace.Artifacts()
	if err != nil {
		return err
	}
	places["the console"] = []byte(d.console.String())
	for _, name := range []string{"terraform.tfstate", "terraform.tfstate.backup", "saved.tfplan", "trace.log", "the console"} {
		part, size := leakscan.Places{}, 0
		for place, content := range places {
			if place == name || strings.HasPrefix(place, name+"/") || strings.HasPrefix(place, name+" ") {
				part[place], size = content, size+len(content)
			}
		}
		fmt.Printf("   %-26s %9d bytes   %d found\n", name, size, len(part.Search(passwords...)))
	}

	live, err := d.tenant.Stack.Cluster.Fetch(ctx, "GET", d.tenant.SecretsPath()+"/db", "")
	control := leakscan.Places{"live": live}.Search(passwords...)
	fmt.Printf("   %-26s %9d bytes   %d found, so the search works\n", "control: the live Secret", len(live), len(control))
	if leaks := places.Search(passwords...); len(leaks) > 0 || len(control) == 0 {
		return errors.Join(err, fmt.Errorf("the search failed; leaks: %v", leaks))
	}
	return nil
}
