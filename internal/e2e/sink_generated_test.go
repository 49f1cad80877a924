//go:build acceptance

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

const dbSecret = "prod/shop/db"

func (w *world) loseState() {
	for _, name := range []string{"terraform.tfstate", "terraform.tfstate.backup"} {
		_ = os.Remove(filepath.Join(w.workspace.Dir, name))
	}
}

// mendCutState goes back to the backup, as a user would, if a kill came while the CLI was writing its state.
func (w *world) mendCutState() {
	state := filepath.Join(w.workspace.Dir, "terraform.tfstate")
	if written, err := os.ReadFile(state); err == nil && !json.Valid(written) {
		w.ok(os.Remove(state))
		_ = os.Rename(state+".backup", state) // A first apply has none.
	}
}

// nextSecond waits for the clock to move on, since a revision's number and a timestamp count seconds.
func nextSecond() {
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
}

func (w *world) currentVersionOf(name string) string {
	return *must(w.secretsManager().GetSecretValue(w.Context(), &secretsmanager.GetSecretValueInput{SecretId: &name})).VersionId
}

func sharedKubernetesSecretExample(w *world) {
	after := w.readFile("main.tf")
	before, _, _ := strings.Cut(after, "# This one takes")
	generated := strings.NewReplacer(`"shop" }`, `"shop", password = ephemeral.mayfly_secretsmanager_random_password.session.random_password }`, `release_keys = ["password"]`, "").Replace(before)
	w.write("main.tf", generated)
	w.plan().has("A sink with no pin is fed by a generator", "`data_wo_revision`")
	w.write("main.tf", strings.Replace(generated, "data_wo ", "data_wo_revision = 1\ndata_wo ", 1))
	w.apply().lacks("Warning")
	inUse := w.kubeData("app")

	w.write("main.tf", strings.Replace(after, `release_keys = ["password"]`, "", 1))
	w.plan().has(`This plan removes "password"`, "`release_keys`")
	w.write("main.tf", after)
	w.apply().has("1 to add, 1 to change").lacks("Warning")
	equal(w, "the Secret after the hand-over", w.kubeData("app"), inUse)
	w.loseState()
	w.apply()
	equal(w, "the Secret after the state was lost", w.kubeData("app"), inUse)
}

func followRotationExample(w *world) {
	w.ok(w.workspace.Copy("testdata/helm"))
	var key string
	for _, plan := range []string{"2 to add", "0 to add, 2 to change"} {
		nextSecond()
		key = w.putSecret("prod/shop/api-key", w.marker())
		w.apply().has(plan)
		equal(w, "both Secrets", []string{w.kubeData("api-key")["key"], w.kubeData("shop")["key"]}, []string{key, key})
		w.planIsEmpty()
	}
	// The guide advises against set_wo for this, so the test should notice if hashicorp/helm ever mends it.
	w.write("chart/Chart.yaml", strings.Replace(w.readFile("chart/Chart.yaml"), "0.1.0", "0.2.0", 1))
	w.write("helm.tf", strings.Replace(w.readFile("helm.tf"), "  set_wo  ", "  set = [{ name = \"replicas\", value = 2 }]\n  set_wo  ", 1))
	w.apply().has(oneUpdate)
	equal(w, "the chart's key after an upgrade under the same number", w.kubeData("shop")["key"], "")
}

func tlsKeyExample(w *world) {
	const name = "prod/shop/signing-key"
	w.createSecret(secretsmanager.CreateSecretInput{Name: new(name)})
	// Every such key starts so, which lets the search cover the run that makes it.
	w.secret("BEGIN EC PRIVATE KEY")
	w.apply()
	pair := w.liveMembers(name)
	w.output(w.secret(pair["private_key"])+pair["public_key"]).has("BEGIN EC PRIVATE KEY", "BEGIN PUBLIC KEY")
	equal(w, "the output", w.run("output", "-raw", "public_key").text, w.output(pair["public_key"]).text)
	w.loseState()
	w.apply()
	equal(w, "the key after the state was lost", w.liveMembers(name), pair)
}

func unprivilegedPlanExample(w *world) {
	planDenied := func() output {
		w.AWSTap.Inject("secretsmanager:GetSecretValue", tap.Always, tap.Deny)
		w.KubeTap.Inject("", tap.Always, tap.Deny)
		defer w.AWSTap.Heal()
		defer w.KubeTap.Heal()
		return w.plan()
	}
	for _, plan := range []string{oneCreate, oneUpdate} {
		key := w.putSecret("prod/shop/api-key", w.marker())
		planDenied().has(plan)
		w.applySaved()
		equal(w, "the Secret", w.kubeData("api-key"), data{"key": key})
		planDenied().has("No changes.")
	}
}

func TestRunKilledAtAnyRequestKeepsThePasswordInUse(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.configure(`
			variable "round" {}
			ephemeral "mayfly_secretsmanager_random_password" "it" {}
			resource "mayfly_secretsmanager_secret_data" "it" {
			  secret_id        = "round-${var.round}"
			  data_wo          = { password = ephemeral.mayfly_secretsmanager_random_password.it.random_password }
			  data_wo_revision = 1
			  keep_existing    = true
			}
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    name      = "round-${var.round}"
			    namespace = var.namespace
			  }
			  data_wo = { password = jsondecode(ephemeral.mayfly_secretsmanager_secret_version.it.secret_string).password }
			}
			ephemeral "mayfly_secretsmanager_secret_version" "it" {
			  secret_id = mayfly_secretsmanager_secret_data.it.arn
			  wait_for  = mayfly_secretsmanager_secret_data.it.version_id
			}`)
		w.init()
		kept := 0
		for round := 1; ; round++ {
			name := fmt.Sprint("round-", round)
			w.setEnv("TF_VAR_round", fmt.Sprint(round))
			w.putSecret(name, `{"host": "db"}`)
			w.loseState()
			if !w.killedAtRequest(round, "apply", "-auto-approve") {
				break
			}
			// Before the first write there is nothing to keep.
			if inUse := w.liveMembers(name)["password"]; inUse != "" {
				w.apply()
				equal(w, name, []string{w.liveMembers(name)["password"], w.kubeData(name)["password"]}, []string{inUse, inUse})
				kept++
			}
		}
		equal(w, "some kills came after the write", kept > 2, true)
	})
}

// killedAtRequest lets the nth request land, and kills the run before it hears the
// reply. It returns false if the run made fewer requests.
func (w *world) killedAtRequest(n int, args ...string) bool {
	w.Helper()
	killable, kill := context.WithCancel(w.Context())
	defer kill()
	var requests atomic.Int64
	for _, server := range []*tap.Tap{w.AWSTap, w.KubeTap} {
		defer server.Heal()
		server.Inject("", tap.Always, func(x tap.Exchange) {
			if requests.Add(1) != int64(n) {
				x.Pass()
				return
			}
			tap.Unheard(func(x tap.Exchange) {
				kill()
				tap.Silence(x)
			})(x)
		})
	}
	text, err := w.workspace.Run(killable, args...)
	if killable.Err() == nil {
		w.ok(err)
	}
	equal(w, "leaks", len(w.leaks(text)), 0)
	w.mendCutState()
	return killable.Err() != nil
}

func TestManyWritersInTwoProcessesLoseNoKey(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("shared")})
		w.putKubeData("charts", data{"theirs": "1"})
		value := w.setValue()
		second := *w
		second.workspace = must(w.NewWorkspace(w.workspace.CLI))
		for _, name := range []string{"TF_LOG", "TF_LOG_PATH", "GORACE", "TF_CLI_ARGS_apply", "TF_VAR_value"} {
			second.setEnv(name, w.workspace.Env[name])
		}
		const keys = `
			resource "mayfly_secretsmanager_secret_data" "it" {
			  count     = %[1]d
			  secret_id = "shared"
			  data_wo   = { "%[2]s-${count.index}" = var.value }
			}
			resource "mayfly_kubernetes_secret_data" "it" {
			  for_each = { for pair in setproduct(["owned", "charts"], range(%[1]d)) : join("-", pair) => pair }
			  metadata {
			    name      = each.value[0]
			    namespace = var.namespace
			  }
			  data_wo = { "%[2]s-${each.value[1]}" = var.value }
			}`
		const owner = `
			resource "mayfly_kubernetes_secret" "owner" {
			  metadata {
			    name      = "owned"
			    namespace = var.namespace
			  }
			  data_wo = { theirs = "1" }
			}`
		w.configure(owner+keys, 20, "first")
		second.configure(keys, 3, "second")
		w.apply("-target=mayfly_kubernetes_secret.owner")
		second.init()

		w.Account.Lag()
		// The first two puts wait for each other, so that the processes do race.
		var meeting sync.WaitGroup
		meeting.Add(2)
		w.AWSTap.Inject("secretsmanager:PutSecretValue", 2, func(x tap.Exchange) {
			meeting.Done()
			met := make(chan struct{})
			go func() { meeting.Wait(); close(met) }()
			select {
			case <-met:
			case <-time.After(30 * time.Second):
			}
			x.Pass()
		})
		otherRun := make(chan error)
		go func() { _, err := second.workspace.Run(w.Context(), "apply", "-auto-approve"); otherRun <- err }()
		w.apply()
		w.ok(<-otherRun)

		want := data{}
		for i := range 20 {
			want[fmt.Sprint("first-", i)], want[fmt.Sprint("second-", i%3)] = value, value
		}
		equal(w, "the secret", w.liveMembers("shared"), want)
		maps.Copy(want, data{"theirs": "1"})
		equal(w, "the Secrets", []data{w.kubeData("owned"), w.kubeData("charts")}, []data{want, want})
		versions := must(w.secretsManager().ListSecretVersionIds(w.Context(), &secretsmanager.ListSecretVersionIdsInput{SecretId: new("shared"), IncludeDeprecated: new(true)})).Versions
		equal(w, "fewer versions than writers", len(versions) < 23, true)
		w.planIsEmpty()
		second.planIsEmpty()
	})
}
