//go:build acceptance

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox"
	"terraform-provider-mayfly/internal/sandbox/leakscan"
)

// world is one test's account, namespace and workspace. After every command,
// it searches all that the CLI printed, logged or wrote for each secret so far.
type world struct {
	*testing.T
	*sandbox.Tenant

	workspace   *sandbox.Workspace
	initialised bool
	secrets     []string
	log         string // of the latest command
}

const (
	logFile  = "trace.log"
	planFile = "saved.tfplan"
)

func newWorld(t *testing.T, cli string) *world {
	t.Helper()
	tenant := must(stack.NewTenant(t.Context()))
	w := &world{T: t, Tenant: tenant, workspace: must(tenant.NewWorkspace(cli)), secrets: []string{tenant.Admin.SecretKey, stack.Cluster.Token}}
	w.setEnv("TF_LOG", "TRACE")
	w.setEnv("TF_LOG_PATH", logFile)
	// Under the detector, a race must end the provider to be noticed, and the
	// CLI would wait out its second of sleep at every exit.
	w.setEnv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	for _, command := range []string{"plan", "apply", "destroy"} {
		w.setEnv("TF_CLI_ARGS_"+command, "-parallelism=50")
	}
	t.Cleanup(func() { _ = os.RemoveAll(tenant.Dir) })
	return w
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// marker returns a new secret value, which must then turn up nowhere.
func (w *world) marker() string {
	return w.secret("m" + rand.Text())
}

func (w *world) secret(value string) string {
	w.secrets = append(w.secrets, value)
	return value
}

func (w *world) setEnv(name, value string) {
	w.workspace.Env[name] = value
}

func (w *world) unsetEnv(names ...string) {
	for _, name := range names {
		delete(w.workspace.Env, name)
	}
}

// setValue gives var.value, an ephemeral variable, a new marker.
func (w *world) setValue() string {
	w.setEnv("TF_VAR_value", w.marker())
	return w.workspace.Env["TF_VAR_value"]
}

func (w *world) write(name, content string) {
	w.ok(w.workspace.Write(name, content))
}

// configure replaces the configuration. It may use var.namespace and var.value.
func (w *world) configure(format string, args ...any) {
	w.write("versions.tf", sandbox.Requirements+`
		variable "namespace" {}
		variable "value" {
		  ephemeral = true
		  default   = ""
		}`)
	w.write("main.tf", fmt.Sprintf(format, args...))
}

func (w *world) useExample(name string) {
	w.ok(w.workspace.Copy(filepath.Join(stack.Root, "examples/complete", name)))
}

// output is what a command printed, with Terraform's line wrapping undone.
type output struct {
	t    *testing.T
	text string
}

func (w *world) output(text string) output {
	return output{w.T, strings.Join(strings.Fields(text), " ")}
}

func (o output) has(phrases ...string) output {
	o.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(o.text, phrase) {
			o.t.Fatalf("expected %q in:\n%s", phrase, o.text)
		}
	}
	return o
}

func (o output) lacks(phrases ...string) output {
	o.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(o.text, phrase) {
			o.t.Fatalf("did not expect %q in:\n%s", phrase, o.text)
		}
	}
	return o
}

func (w *world) init() {
	w.Helper()
	if !w.initialised {
		_, err := w.workspace.Run(w.Context(), "init")
		w.ok(err)
		w.initialised = true
	}
}

func (w *world) try(args ...string) (output, error) {
	w.Helper()
	w.init()
	text, err := w.workspace.Run(w.Context(), args...)
	if leaks := w.leaks(text); len(leaks) > 0 {
		w.Fatalf("%v leaked: %v\n%s", args, leaks, text)
	}
	return w.output(text), err
}

// leaks searches the console and every file, and then starts the log afresh.
func (w *world) leaks(console string) []leakscan.Finding {
	places := must(w.workspace.Artifacts())
	places["console"] = []byte(console)
	w.log = withoutPeerRecords(string(places[logFile]))
	places[logFile] = []byte(w.log)
	_ = os.Remove(filepath.Join(w.workspace.Dir, logFile))
	return places.Search(w.allSecrets()...)
}

func (w *world) allSecrets() []string {
	// These two stand for every EKS and RDS token, which are signed locally.
	signed := []string{"k8s-aws-v1.aHR0c", "X-Amz-Signature="}
	return slices.Concat(w.secrets, w.Account.Issued(), signed)
}

// withoutPeerRecords drops what hashicorp's providers logged, which includes
// their own credentials. The CLI's records and ours stay.
func withoutPeerRecords(log string) string {
	var kept strings.Builder
	fromPeer := false
	for line := range strings.Lines(log) {
		// A record starts with the time, and may run over several lines.
		if _, err := time.Parse(time.DateOnly, line[:min(len(line), len(time.DateOnly))]); err == nil {
			head := line[:min(len(line), 100)]
			fromPeer = strings.Contains(head, " provider.terraform-provider-") && !strings.Contains(head, "-mayfly")
		}
		if !fromPeer {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (w *world) run(args ...string) output {
	w.Helper()
	out, err := w.try(args...)
	w.ok(err)
	return out
}

func (w *world) fails(args ...string) output {
	w.Helper()
	out, err := w.try(args...)
	if err == nil {
		w.Fatalf("expected %v to fail:\n%s", args, out.text)
	}
	return out.lacks("bug in the provider", "panic")
}

func (w *world) apply(flags ...string) output {
	w.Helper()
	return w.run(append([]string{"apply", "-auto-approve"}, flags...)...)
}

func (w *world) applyFails(flags ...string) output {
	w.Helper()
	return w.fails(append([]string{"apply", "-auto-approve"}, flags...)...)
}

// plan saves a plan for applySaved.
func (w *world) plan(flags ...string) output {
	w.Helper()
	out := w.run(append([]string{"plan", "-out=" + planFile}, flags...)...)
	if w.isTerraform() {
		equal(w, "function calls whose hashes are in the plan", w.callHashes(), 0)
	}
	return out
}

func (w *world) applySaved() output {
	w.Helper()
	return w.run("apply", planFile)
}

func (w *world) planIsEmpty() {
	w.Helper()
	w.plan().has("No changes.").lacks("Warning")
}

func (w *world) destroy() output {
	w.Helper()
	return w.run("destroy", "-auto-approve")
}

// What a plan says it will do.
const (
	oneCreate  = "1 to add, 0 to change, 0 to destroy"
	oneUpdate  = "0 to add, 1 to change, 0 to destroy"
	oneReplace = "1 to add, 0 to change, 1 to destroy"
)

func (w *world) readFile(name string) string {
	return string(must(os.ReadFile(filepath.Join(w.workspace.Dir, name))))
}

// attribute returns an attribute of the resource named "it", from state.
func (w *world) attribute(name string) string {
	w.Helper()
	var state struct {
		Resources []struct {
			Name      string
			Instances []struct{ Attributes map[string]json.RawMessage }
		}
	}
	w.ok(json.Unmarshal([]byte(w.readFile("terraform.tfstate")), &state))
	for _, resource := range state.Resources {
		if resource.Name == "it" {
			return strings.Trim(string(resource.Instances[0].Attributes[name]), `"`)
		}
	}
	w.Fatal("state has no resource named it")
	return ""
}

func equal[T any](w *world, what string, got, want T) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Fatalf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func differs[T comparable](w *world, what string, got, from T) {
	w.Helper()
	if got == from {
		w.Fatalf("%s is still %v", what, got)
	}
}

// inProcess configures a provider in this process, for the tenant. extra is
// JSON members that add to or replace those of the provider block.
func (w *world) inProcess(extra string) *providertest.Provider {
	w.Helper()
	p, err := providertest.Configure(w.Context(), w.providerBlock(w.AWSURL, w.KubeURL, extra), nil)
	w.ok(err)
	return p
}

func (w *world) providerBlock(awsURL, kubeURL, extra string) string {
	endpoints := map[string]string{}
	for _, name := range awsclient.EndpointNames() {
		endpoints[name] = awsURL
	}
	var block map[string]json.RawMessage
	w.ok(json.Unmarshal(fmt.Appendf(nil, `{"region": %q, "access_key": %q, "secret_key": %q, "endpoints": [%s],
		"kubernetes": [{"host": %q, "token": %q, "cluster_ca_certificate": %q}]}`,
		sandbox.Region, w.Admin.AccessKey, w.Admin.SecretKey, toJSON(endpoints), kubeURL, stack.Cluster.Token, stack.Cluster.Serving.Certificate), &block))
	w.ok(json.Unmarshal([]byte("{"+extra+"}"), &block))
	return toJSON(block)
}

func (w *world) open(p *providertest.Provider, name, format string, args ...any) providertest.Result {
	w.Helper()
	result, err := p.Open(w.Context(), name, fmt.Sprintf(format, args...))
	w.ok(err)
	return result
}

func (w *world) openFails(p *providertest.Provider, name, format string, args ...any) output {
	w.Helper()
	_, err := p.Open(w.Context(), name, fmt.Sprintf(format, args...))
	return w.refusal(err)
}

// refusal requires an error that holds no secret.
func (w *world) refusal(err error) output {
	w.Helper()
	if err == nil {
		w.Fatal("expected an error")
	}
	if leaks := w.leaks(err.Error()); len(leaks) > 0 {
		w.Fatalf("leaked %v: %s", leaks, err)
	}
	return w.output(err.Error())
}
