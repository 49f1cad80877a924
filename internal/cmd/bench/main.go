// Command bench runs this provider and the peers in turn against the sandbox,
// and prints medians and ratios. Arguments choose scenarios by name.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/sandbox"
)

var rounds = flag.Int("rounds", 5, "timed runs of each side")

var scenarios = []struct {
	name, title string
	run         func(*bench)
}{
	{"one", "Plan that reads one secret", (*bench).oneSecret},
	{"many", "Plan that reads 200 secrets, 20 ms added to each call", (*bench).manySecrets},
	{"secrets", "Quiet plan of 200 secrets into 200 Secrets", (*bench).quietSecrets},
	{"parameters", "Quiet plan of 200 SSM sinks at AWS's default rates", (*bench).quietParameters},
	{"scale", "Quiet plan of 200 and of 2,000 Secrets: the provider's own process", (*bench).scale},
	{"faults", "Time to report a fault", (*bench).faults},
	{"audit", "Audit of a state with 5,000 secrets and a copy of each", (*bench).audit},
	{"config", "Audit with -config, and migrate, on an input and on ten times as much", (*bench).configuration},
	{"size", "Stripped binary", (*bench).size},
}

func main() {
	var names []string
	for _, scenario := range scenarios {
		names = append(names, scenario.name)
	}
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: bench [-rounds N] [SCENARIO...]\nThe scenarios are %s. With none, it runs them all.\n", strings.Join(names, ", "))
		flag.PrintDefaults()
	}
	flag.Parse()
	if *rounds < 1 || slices.ContainsFunc(flag.Args(), func(name string) bool { return !slices.Contains(names, name) }) {
		flag.Usage()
		os.Exit(2)
	}
	sandbox.Main(func(ctx context.Context, stack *sandbox.Stack) error {
		fmt.Printf("%s/%s, %d cores, medians of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *rounds)
		for _, scenario := range scenarios {
			if flag.NArg() > 0 && !slices.Contains(flag.Args(), scenario.name) {
				continue
			}
			fmt.Printf("\n%s\n", scenario.title)
			if err := runScenario(ctx, stack, scenario.run); err != nil {
				return err
			}
		}
		return nil
	})
}
