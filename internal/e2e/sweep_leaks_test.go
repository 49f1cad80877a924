//go:build acceptance

package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"terraform-provider-mayfly/internal/sandbox/leakscan"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// declareEverything feeds every ephemeral resource into every sink. Arguments
// arrive through an ephemeral variable, since a plan holds the configuration.
func (w *world) declareEverything(also string) {
	var config strings.Builder
	config.WriteString("variable \"arguments\" {\n type = string\n ephemeral = true\n}\nlocals { in = jsondecode(var.arguments) }\n")
	all, outputs := map[string]json.RawMessage{}, ""
	if saved, ok := w.workspace.Env["TF_VAR_arguments"]; ok {
		w.ok(json.Unmarshal([]byte(saved), &all))
	}
	for name, entry := range catalogue {
		if all[name] == nil {
			all[name] = json.RawMessage(entry.arrange(w))
		}
		var arguments map[string]json.RawMessage
		w.ok(json.Unmarshal(all[name], &arguments))
		fmt.Fprintf(&config, "ephemeral \"mayfly_%s\" \"it\" {\n", name)
		for argument, value := range arguments {
			if argument == "secret" || argument == "metadata" || argument == "spec" {
				fmt.Fprintf(&config, "%s {\n%s}\n", argument, blockBody(bytes.Trim(value, "[]")))
			} else {
				fmt.Fprintf(&config, "%s = local.in.%s.%[1]s\n", argument, name)
			}
		}
		config.WriteString("}\n")
		outputs += fmt.Sprintf("%s = ephemeral.mayfly_%[1]s.it.%s\n", name, entry.secret)
	}
	fmt.Fprintf(&config, "locals {\n all = base64encode(jsonencode({\n%s}))\n}\n", outputs)
	for _, kind := range sinkKinds {
		value := "local.all"
		if kind.name == "ssm_parameter" {
			value = "ephemeral.mayfly_secretsmanager_random_password.it.random_password"
		}
		// After `state rm`, a Secret still lists its keys as the forgotten resource's.
		config.WriteString(sinkWorld{w, kind}.block(value, map[string]string{"kubernetes_secret_data": "overwrite = true"}[kind.name]))
	}
	w.setEnv("TF_VAR_arguments", toJSON(all))
	w.configure("%s%s", config.String(), also)
}

// blockBody turns a JSON object into HCL arguments.
func blockBody(object []byte) (body string) {
	var members map[string]json.RawMessage
	must(0, json.Unmarshal(object, &members))
	for name, value := range members {
		body += fmt.Sprintf("%s = %s\n", name, value)
	}
	return body
}

// Every command below is followed by the world's search; see world.try.
func TestNoResourceLeaksOnAnyPath(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		imports, forget := "", []string{"state", "rm"}
		for _, kind := range sinkKinds {
			kind.prepare(w)
			forget = append(forget, sinkWorld{w, kind}.address())
			imports += fmt.Sprintf("import {\n to = mayfly_%s.it\n id = %q\n}\n", kind.name, kind.importID(w))
		}
		w.declareEverything("")
		planAndShow := func() output {
			plan := w.plan()
			w.run("show", "-json", planFile)
			return plan
		}

		planAndShow().has(everySink("to add"))
		w.applySaved()
		var delivered data
		w.ok(json.Unmarshal(must(base64.StdEncoding.DecodeString(w.kubeData("it")["key"])), &delivered))
		for name := range catalogue {
			// Otherwise the search would not be looking for what this resource gives.
			if len(leakscan.Places{name: []byte(delivered[name])}.Search(w.allSecrets()...)) == 0 {
				w.Errorf("the output of %s is not among the values searched for", name)
			}
		}

		planAndShow().has(everySink("to change"))
		w.applySaved()
		w.run("show", "-json")
		// OpenTofu 1.11 fails a refresh-only run of any configuration with ephemeral resources.
		if w.isTerraform() {
			w.plan("-refresh-only")
		}

		for _, write := range []string{"kubernetes:PATCH", "ssm:PutParameter", "secretsmanager:PutSecretValue"} {
			w.tapOf(write).Inject(write, tap.Always, tap.Echo)
		}
		equal(w, "sinks that say why they failed", strings.Count(w.applyFails().text, "policy says no"), len(sinkKinds))
		w.AWSTap.Heal()
		w.KubeTap.Heal()

		w.AWSTap.Inject("", tap.Always, tap.Echo)
		w.KubeTap.Inject("", tap.Always, tap.Echo)
		w.fails("plan").has("policy says no")
		w.AWSTap.Heal()
		w.KubeTap.Heal()

		w.run(forget...)
		w.declareEverything(imports)
		planAndShow().has(everySink("to import"))
		w.applySaved()
		w.destroy().has(everySink("destroyed"))
	})
}

func TestTheSearchFindsAMarkerPlantedOnPurpose(t *testing.T) {
	onBoth(t, func(w *world) {
		plain, hashed := w.marker(), w.marker()
		w.setEnv("TF_VAR_planted", plain)
		w.write("input", hashed)
		// The CLI keeps a backup only when the state changes, so uuid() gives the second apply a change to make.
		w.configure(`
			variable "planted" {}
			resource "terraform_data" "it" { input = [var.planted, base64encode("x${var.planted}"), uuid()] }
			resource "mayfly_ssm_parameter" "it" {
			  name        = "/${var.planted}"
			  value_wo    = file("input")
			}`)
		w.init()
		console := ""
		for _, command := range []string{"apply -auto-approve", "plan -out=" + planFile, "apply " + planFile} {
			console += must(w.workspace.Run(w.Context(), strings.Fields(command)...))
		}
		places := must(w.workspace.Artifacts())
		found := w.leaks(console)
		for _, place := range []string{"console", logFile, "terraform.tfstate", "terraform.tfstate.backup", planFile + "/tfplan", planFile + "/tfstate"} {
			if !slices.Contains(found, leakscan.Finding{Place: place, Form: "raw"}) {
				w.Errorf("the marker was not found in %s", place)
			}
		}
		equal(w, "found in base64", slices.Contains(found, leakscan.Finding{Place: "terraform.tfstate", Form: "base64, alignment 2"}), true)
		equal(w, "private state is decoded", bytes.Contains(places["terraform.tfstate (private)"], []byte(`"owner":"`)), true)
		if w.isTerraform() {
			equal(w, "hashes that file() left", w.callHashes(), 1)
		}
	})
}

func (w *world) isTerraform() bool {
	return filepath.Base(w.workspace.CLI) == "terraform"
}

// callHashes counts the function calls whose hashes the saved plan records.
func (w *world) callHashes() (count int) {
	const functionResults = 22 // The field's number in Terraform's plan format.
	plan := must(w.workspace.Artifacts())[planFile+"/tfplan"]
	differs(w, "the plan's size", len(plan), 0)
	for len(plan) > 0 {
		number, _, length := protowire.ConsumeField(plan)
		w.ok(protowire.ParseError(length))
		if plan = plan[length:]; number == functionResults {
			count++
		}
	}
	return count
}

func TestDebugLogNamesEachAttempt(t *testing.T) {
	w := alone(t)
	w.setEnv("TF_LOG", "DEBUG")
	w.putSecret("prod/shop/db", toJSON(data{"password": w.marker()}))
	w.useExample("json-secret")
	w.AWSTap.Inject("", 1, tap.Crash)
	w.apply()
	for _, fields := range [][]string{
		{"operation=secretsmanager:GetSecretValue", `task="read secret \"prod/shop/db\""`, "attempt=1", "status=500"},
		{"operation=secretsmanager:GetSecretValue", "attempt=2", "status=200"},
		{`operation="create secrets"`, `task="create Secret \"` + w.Namespace + `/db\""`, "attempt=1", "status=201"},
	} {
		complete := regexp.MustCompile(`duration_ms=\d+.*request_id=\w|request_id=\w.*duration_ms=\d+`)
		if !slices.ContainsFunc(strings.Split(w.log, "\n"), func(line string) bool {
			return complete.MatchString(line) && !slices.ContainsFunc(fields, func(field string) bool { return !strings.Contains(line, field) })
		}) {
			t.Errorf("no log line has %q, a duration and a request ID", fields)
		}
	}
}
