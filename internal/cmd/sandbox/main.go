// Command sandbox keeps the local stack up until Ctrl-C, or for as long as the
// command in its arguments runs.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/sandbox"
)

// isolate drops whatever could point a program at a real account or cluster.
const isolate = `for name in $(env | sed -n -E 's/^((AWS_|KUBE)[A-Za-z0-9_]*)=.*/\1/p'); do unset "$name"; done` + "\n"

func main() {
	flag.Parse()
	sandbox.Main(run)
}

func run(ctx context.Context, stack *sandbox.Stack) error {
	tenant, err := stack.NewTenant(ctx)
	if err != nil {
		return err
	}
	variables := tenant.Environment()
	variables["KUBECONFIG"] = tenant.Kubeconfig
	variables["AWS_CONFIG_FILE"], variables["AWS_SHARED_CREDENTIALS_FILE"] = os.DevNull, os.DevNull
	script := isolate
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		script += fmt.Sprintf("export %s=%s\n", name, quote(variables[name]))
	}
	// The tools' own folder would also put its Python first on PATH.
	for _, tool := range []string{"terraform", "tofu", "kubectl"} {
		if err := os.Symlink(stack.Tool("env", tool), filepath.Join(tenant.Dir, tool)); err != nil {
			return err
		}
	}
	script += fmt.Sprintf("export PATH=%s:\"$PATH\"\n", quote(tenant.Dir))
	scriptPath := filepath.Join(tenant.Dir, "env.sh")
	if err := os.WriteFile(scriptPath, []byte(script), 0o600); err != nil {
		return err
	}

	if flag.NArg() > 0 {
		command := exec.CommandContext(ctx, "sh", append([]string{"-c", `. "$0" && exec "$@"`, scriptPath}, flag.Args()...)...) //nolint:gosec // The user's own command.
		command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
		return command.Run()
	}
	fmt.Printf("The sandbox is up. In another shell, run\n\n    . %s\n\nwhich does this:\n\n%s\nEKS knows the cluster as %q. Ctrl-C stops everything.\n",
		scriptPath, script, sandbox.EKSClusterName)
	<-ctx.Done()
	return nil
}

func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
