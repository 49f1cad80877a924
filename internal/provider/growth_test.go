package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/providertest"
)

// workload prepares a piece of work of the given size.
type workload struct {
	name         string
	small, large int
	prepare      func(tb testing.TB, size int) func() (providertest.Result, error)
}

var workloads = []workload{
	{"secrets", 1000, 10_000, bulkRead("secretsmanager_secrets", "secret_ids")},
	{"sink keys", 1000, 10_000, func(tb testing.TB, size int) func() (providertest.Result, error) {
		p, config := offline(tb, `{"kubernetes": [{"host": `+unknown+`}]}`), `{"metadata": [{"name": "x"}], "data_wo": {`+repeat(size, `"key%07d": "value"`, ",")+`}}`
		return func() (providertest.Result, error) {
			return (&providertest.Steps{Provider: p, Name: "kubernetes_secret"}).Plan(tb.Context(), config)
		}
	}},
	{"dotenv", 100 << 10, 8 << 20, decoding("dotenv", "%s", `KEY%07d="a\tvalue of some length, such as a password would have"`, "\n")},
	{"JSON", 100 << 10, 8 << 20, decoding("json", "{%s}", `"key%07d": {"value": ["of some length, such as a password has"]}`, ",")},
}

func repeat(count int, format, separator string) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(entries, separator)
}

func decoding(format, frame, entry, separator string) func(testing.TB, int) func() (providertest.Result, error) {
	return func(tb testing.TB, size int) func() (providertest.Result, error) {
		text := fmt.Sprintf(frame, repeat(size/(len(entry)+5), entry, separator))
		p, config := offline(tb, "{}"), fmt.Sprintf(`{"format": %q, "text": %q, "env_keys": true}`, format, text)
		return func() (providertest.Result, error) { return p.Open(tb.Context(), "decode", config) }
	}
}

// serveAnything answers a batch with a value for every name, and a listing with
// pages that never end. moto would take minutes to be given this many.
func serveAnything(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		SecretIDList, Names []string
		NextToken           string
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	names, next := slices.Concat(asked.SecretIDList, asked.Names), ""
	if names == nil {
		next = asked.NextToken + "x"
		names = strings.Fields(repeat(1000, "/"+next+"%d", " "))
	}
	var entries []string
	for _, name := range names {
		entries = append(entries, fmt.Sprintf(`{"Name": %q, "SecretString": "value", "Value": "value"}`, name))
	}
	_, _ = fmt.Fprintf(w, `{"SecretValues": [%[1]s], "SecretList": [%[1]s], "Parameters": [%[1]s], "NextToken": %q}`, strings.Join(entries, ","), next)
}

func withAnything(tb testing.TB) *providertest.Provider {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(serveAnything))
	tb.Cleanup(server.Close)
	p, err := providertest.Configure(tb.Context(), fmt.Sprintf(`{%s, "endpoints": [{"ssm": %[2]q, "secretsmanager": %[2]q}]}`, keys, server.URL), nil)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func bulkRead(resource, argument string) func(testing.TB, int) func() (providertest.Result, error) {
	return func(tb testing.TB, size int) func() (providertest.Result, error) {
		p, config := withAnything(tb), fmt.Sprintf(`{%q: [%s]}`, argument, repeat(size, `"name%07d"`, ","))
		return func() (providertest.Result, error) { return p.Open(tb.Context(), resource, config) }
	}
}

// cost returns the processor time and the bytes allocated, for each unit of size.
func (w workload) cost(tb testing.TB, size, runs int) (seconds, allocated float64) {
	tb.Helper()
	sample := func() (float64, float64) {
		var usage syscall.Rusage
		var memory runtime.MemStats
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		runtime.ReadMemStats(&memory)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(), float64(memory.TotalAlloc)
	}
	work := w.prepare(tb, size)
	runtime.GC()
	startSeconds, startAllocated := sample()
	for range runs {
		if _, err := work(); err != nil {
			tb.Fatal(err)
		}
	}
	seconds, allocated = sample()
	return (seconds - startSeconds) / float64(size*runs), (allocated - startAllocated) / float64(size*runs)
}

func TestMemoryGrowsLinearly(t *testing.T) {
	if testing.Short() {
		t.Skip("`make test-all` runs this")
	}
	for _, w := range workloads {
		_, small := w.cost(t, w.small, 1)
		if _, large := w.cost(t, w.large, 1); large > 1.5*small {
			t.Errorf("%s: %.0f bytes allocated for each unit at %d, but %.0f at %d", w.name, small, w.small, large, w.large)
		}
	}
}

func TestListingStopsAtTheLimit(t *testing.T) {
	for resource, search := range map[string]string{"ssm_parameters": `{"path": "/"}`, "secretsmanager_secrets": `{"name_prefix": "/"}`} {
		_, err := withAnything(t).Open(t.Context(), resource, search)
		wantError(t, err, "at most 10,000")
	}
}

// BenchmarkGrowth reports the cost of a unit at the large size over that at the small: 1 is linear.
func BenchmarkGrowth(b *testing.B) {
	// Paced at AWS's rate, this one is too slow for the test above.
	parameters := workload{"parameters", 1000, 10_000, bulkRead("ssm_parameters", "names")}
	for _, w := range append(slices.Clone(workloads), parameters) {
		b.Run(w.name, func(b *testing.B) {
			for b.Loop() {
				smallTime, smallMemory := w.cost(b, w.small, w.large/w.small)
				largeTime, largeMemory := w.cost(b, w.large, 1)
				b.ReportMetric(largeTime/smallTime, "cpu-ratio")
				b.ReportMetric(largeMemory/smallMemory, "memory-ratio")
			}
		})
	}
}
