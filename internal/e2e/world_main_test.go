//go:build acceptance

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox"
)

var stack *sandbox.Stack

func TestMain(m *testing.M) {
	// Some tests run the provider in this process, where it must not find a real account or cluster.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "KUBE") || strings.HasPrefix(name, "TF_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true", "CHECKPOINT_DISABLE": "1",
	} {
		_ = os.Setenv(name, value)
	}
	sandbox.Main(func(ctx context.Context, started *sandbox.Stack) error {
		stack = started
		code := make(chan int, 1)
		go func() { code <- m.Run() }()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c := <-code:
			if c != 0 {
				return errors.New("tests failed")
			}
			return nil
		}
	})
}

var clis = []string{"terraform", "tofu"}

// slow keeps a test for `make test-all`.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("`make test-all` runs this")
	}
}

// onBoth runs a test under Terraform, and in `make test-all` under OpenTofu too.
func onBoth(t *testing.T, test func(*world)) {
	t.Helper()
	if testing.Short() {
		on(t, clis[:1], test)
	} else {
		on(t, clis, test)
	}
}

// alwaysOnBoth is for the few tests that show each CLI speaking the protocol as the provider expects.
func alwaysOnBoth(t *testing.T, test func(*world)) {
	t.Helper()
	on(t, clis, test)
}

func on(t *testing.T, clis []string, test func(*world)) {
	t.Helper()
	t.Parallel()
	for _, cli := range clis {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, stack.Tool("env", cli)))
		})
	}
}

// alone is the world of a test whose outcome does not depend on the CLI.
func alone(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, stack.Tool("env", "terraform"))
}

// must unwraps the result of a step that only arranges a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toJSON[T any](value T) string {
	return string(must(json.Marshal(value)))
}
