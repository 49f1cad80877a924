package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/sandbox"
)

// bench is one scenario's account and namespace.
type bench struct {
	*sandbox.Tenant

	ctx context.Context //nolint:containedctx // A bench lasts for one scenario.
}

// failure carries an error out of a scenario, which reads better as plain steps.
type failure struct{ error }

func runScenario(ctx context.Context, stack *sandbox.Stack, scenario func(*bench)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause
		default:
			panic(cause)
		}
	}()
	scenario(&bench{must(stack.NewTenant(ctx)), ctx})
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// side is one way of doing a scenario's work.
type side struct {
	name      string
	workspace *sandbox.Workspace
}

func (b *bench) side(name, config string) side {
	workspace := must(b.NewWorkspace(b.Stack.Tool("env", "terraform")))
	check(workspace.Write("main.tf", strings.ReplaceAll(config, "NAMESPACE", b.Namespace)))
	must(workspace.Run(b.ctx, "init"))
	return side{name, workspace}
}

func (b *bench) apply(s side) side {
	must(s.workspace.Run(b.ctx, "apply", "-auto-approve"))
	return s
}

func (b *bench) putSecrets(count int) {
	var group errgroup.Group
	group.SetLimit(4)
	for i := range count {
		group.Go(func() error { return b.PutSecret(b.ctx, fmt.Sprintf("bench/%d", i), fmt.Sprintf("value-%d", i)) })
	}
	check(group.Wait())
}

// sample is the cost of one plan.
type sample struct {
	seconds, mebibytes  float64
	awsCalls, kubeCalls int
}

// plan runs a plan that must find nothing to change.
func (b *bench) plan(s side) sample {
	b.AWSTap.Forget()
	b.KubeTap.Forget()
	cli := s.workspace.Command(b.ctx, "plan", "-detailed-exitcode")
	started := time.Now()
	if output, err := cli.CombinedOutput(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", s.name, err, output))
	}
	return sample{time.Since(started).Seconds(), peakMemory(cli.ProcessState), len(b.AWSTap.Calls("")), len(b.KubeTap.Calls(""))}
}

// peakMemory is the resident size, in MiB, of the largest among a process and its children.
func peakMemory(process *os.ProcessState) float64 {
	usage, _ := process.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return float64(usage.Maxrss) / (1 << 20)
	}
	return float64(usage.Maxrss) / (1 << 10)
}

// providerCost runs a plan with the provider attached, so that its CPU time and
// memory are apart from Terraform's.
func (b *bench) providerCost(s side) sample {
	provider := must(s.workspace.Attach(b.ctx))
	cost := b.plan(s)
	cost.mebibytes = b.residentPeak(provider.Process)
	check(provider.Process.Kill())
	_ = provider.Wait() // It reports the kill.
	cost.seconds = (provider.ProcessState.UserTime() + provider.ProcessState.SystemTime()).Seconds()
	return cost
}

// residentPeak asks of a running process, in MiB, since the figure at its exit
// is never below this program's own size. Without /proc it is the current size.
func (b *bench) residentPeak(process *os.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, size, _ := strings.Cut(string(status), "VmHWM:")
	if err != nil {
		size = string(must(exec.CommandContext(b.ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(process.Pid)).Output())) //nolint:gosec // A process ID.
	}
	return must(strconv.ParseFloat(strings.Fields(size)[0], 64)) / (1 << 10)
}

// compare prints the medians of each side's plans.
func (b *bench) compare(sides ...side) []sample {
	var plans []func() sample
	for _, s := range sides {
		plans = append(plans, func() sample { return b.plan(s) })
	}
	medians := inTurn(plans)
	for i, s := range sides {
		m := medians[i]
		fmt.Printf("  %-34s %7.3f s %6.0f MiB %5d AWS calls %5d Kubernetes calls\n", s.name, m.seconds, m.mebibytes, m.awsCalls, m.kubeCalls)
	}
	return medians
}

// inTurn returns each plan's medians, after one round that warms the caches.
// Taking turns spreads the machine's slow spells over all of them.
func inTurn(plans []func() sample) []sample {
	samples := make([][]sample, len(plans))
	for range *rounds + 1 {
		for i, plan := range plans {
			samples[i] = append(samples[i], plan())
		}
	}
	medians := make([]sample, len(plans))
	for i := range plans {
		medians[i] = medianOf(samples[i][1:])
	}
	return medians
}

func medianOf(samples []sample) sample {
	return sample{
		median(samples, func(s sample) float64 { return s.seconds }),
		median(samples, func(s sample) float64 { return s.mebibytes }),
		median(samples, func(s sample) int { return s.awsCalls }),
		median(samples, func(s sample) int { return s.kubeCalls }),
	}
}

func median[T cmp.Ordered](samples []sample, of func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
