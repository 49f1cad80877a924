//go:build acceptance

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// The contract covers the life cycle. These tests show that the real CLIs call
// the provider as the contract assumes, and cover what only they can do.

func TestSinksFollowARotationAndItsPin(t *testing.T) {
	alwaysOnBoth(t, withAllSinks(sinkKinds, func(a allSinks) {
		a.Account.Lag()
		a.setValue()
		a.declare(with(""))
		a.apply()
		a.planIsEmpty()

		a.setValue()
		// Terraform folds the warnings, since they share a summary.
		a.plan().has(a.allChange(), "differs from its configuration", fmt.Sprint(len(a.each)-1, " more similar warnings"))
		latest := a.setValue()
		a.applySaved()
		a.hold(latest)

		a.setValue()
		a.declare(with("1", "keep_existing = true"))
		a.apply().lacks("Warning")
		a.hold(latest)
		latest = a.setValue()
		a.declare(with(`"b7f0c1de-uuid"`))
		a.apply().has(a.allChange())
		a.hold(latest)
	}))
}

func TestIgnoreChangesOnTheValueIsHonoured(t *testing.T) {
	slow(t)
	onAllSinks(t, sinkKinds, func(a allSinks) {
		ignoring := func(pin string) func(sinkWorld) string {
			return func(s sinkWorld) string {
				return with(pin, s.kind.metadata, "lifecycle { ignore_changes = ["+s.kind.traits.Value+"] }")(s)
			}
		}
		a.setValue()
		a.declare(with("", "lifecycle { ignore_changes = all }"))
		a.apply()
		byHand := a.marker()
		for _, s := range a.each {
			s.kind.put(a.world, byHand)
		}
		a.planIsEmpty()

		a.declare(ignoring("1"))
		a.apply().has(a.allChange())
		a.hold(byHand)
		a.planIsEmpty()
		a.destroy()
	})
}

func TestIgnoreChangesOnThePinIsHonoured(t *testing.T) {
	slow(t)
	onAllSinks(t, sinkKinds, func(a allSinks) {
		ignoring := func(pin string, arguments ...string) func(sinkWorld) string {
			return func(s sinkWorld) string {
				return with(pin, append(arguments, "lifecycle { ignore_changes = ["+s.kind.pin+"] }")...)(s)
			}
		}
		first := a.setValue()
		a.declare(ignoring("1"))
		a.apply()
		a.setValue()
		a.declare(ignoring("2", "keep_existing = true"))
		a.apply().has(a.allChange())
		a.hold(first)

		a.loseState()
		a.declare(func(s sinkWorld) string {
			return ignoring("2", "overwrite = true")(s) + fmt.Sprintf("import {\n to = %s\n id = %q\n}", s.address(), s.kind.importID(a.world))
		})
		a.apply().lacks("Warning")
		a.hold(first)
		a.planIsEmpty()
	})
}

func TestUnknownArgumentsThatTurnOutUnchangedLeavePinnedValues(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		declare := func(generation int, tier string) {
			w.configure(`
				resource "terraform_data" "it" {
				  input            = { region = "us-east-1", namespace = var.namespace, pin = 1, tier = %q, type = "Opaque", data_type = "text", yes = true, prefix = "made-" }
				  triggers_replace = %d
				}
				locals { late = terraform_data.it.output }
				resource "mayfly_ssm_parameter" "pinned" {
				  name             = "/pinned"
				  region           = local.late.region
				  data_type        = local.late.data_type
				  value_wo         = var.value
				  value_wo_version = 1
				}
				resource "mayfly_ssm_parameter" "downgraded" {
				  count            = 2
				  name             = "/downgraded/${count.index}"
				  tier             = local.late.tier
				  value_wo         = "same"
				  value_wo_version = count.index == 0 ? null : 1
				}
				resource "mayfly_kubernetes_secret" "immutable" {
				  metadata {
				    name      = "immutable"
				    namespace = local.late.namespace
				  }
				  type             = local.late.type
				  immutable        = local.late.yes
				  data_wo          = { key = var.value }
				  data_wo_revision = local.late.pin
				}
				resource "mayfly_kubernetes_secret" "generated" {
				  metadata {
				    generate_name = local.late.prefix
				    namespace     = var.namespace
				  }
				  data_wo          = { key = var.value }
				  data_wo_revision = 1
				}
				resource "mayfly_kubernetes_secret" "dynamic" {
				  dynamic "metadata" {
				    for_each = toset([local.late.namespace])
				    content {
				      name      = "dynamic"
				      namespace = metadata.value
				    }
				  }
				  data_wo          = { key = var.value }
				  data_wo_revision = 1
				}`, tier, generation)
		}
		first := w.setValue()
		declare(1, "Advanced")
		w.apply()
		w.setValue()
		declare(2, "Standard")
		// The pinned parameter whose tier did change needs a replacement, which only the next plan can show.
		w.applyFails().has(`The pinned value of parameter "/pinned" may be made anew`, `Cannot update parameter "/downgraded/1"`, "Plan again")
		w.apply().has(oneReplace)
		equal(w, "the pinned values", []string{w.liveParameter("/pinned"), w.kubeData("immutable")["key"], w.kubeData("dynamic")["key"]}, []string{first, first, first})
		for _, secret := range w.kubeSecrets() {
			equal(w, "the value of "+secret.Name, string(secret.Data["key"]), first)
		}
		for _, name := range []string{"/downgraded/0", "/downgraded/1"} {
			equal(w, "the tier of "+name, w.describeParameter(name).Tier, "Standard")
		}
	})
}

func TestTaintAndReplaceRemoveOnlyWhatIsOurs(t *testing.T) {
	slow(t)
	onAllSinks(t, owningSinks, func(a allSinks) {
		a.setValue()
		a.declare(func(s sinkWorld) string { return strings.Replace(with("")(s), "key =", "dropped = 1, key =", 1) })
		a.apply()
		value := a.setValue()
		a.declare(with("", "overwrite = true", "lifecycle { create_before_destroy = true }"))
		a.apply("-replace="+a.each[0].address(), "-replace="+a.each[1].address()).has("Left in place")
		a.hold(value)
		equal(a.world, "the Secret", a.kubeData("it"), data{"key": value})

		// Terraform gives a tainted resource's delete no private state.
		a.declare(with(""))
		a.apply()
		for _, s := range a.each {
			a.run("taint", s.address())
		}
		a.plan().has("2 to add, 0 to change, 2 to destroy")
		theirs := a.marker()
		a.each[1].kind.remove(a.world)
		a.each[1].kind.put(a.world, theirs)
		uid := a.kubeSecret("it").UID
		a.fails("apply", planFile).has("Left in place", "already exists")
		equal(a.world, "their parameter", a.liveParameter("/it"), theirs)
		differs(a.world, "the UID of our Secret", a.kubeSecret("it").UID, uid)
	})
}

func TestRenamingOrShiftingParametersLosesNone(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		declare := func(address string, first int) {
			w.configure(`
				resource "mayfly_ssm_parameter" %q {
				  count    = %d
				  name     = "/it/${count.index + %d}"
				  value_wo = var.value
				}`, address, 10-first, first)
		}
		value := w.setValue()
		declare("old", 0)
		w.apply()
		w.AWSTap.Inject("ssm:DeleteParameter", tap.Always, tap.Delay(1500*time.Millisecond))
		for first := range 2 {
			declare("new", first)
			w.apply()
			for i := first; i < 10; i++ {
				equal(w, fmt.Sprint("parameter ", i), w.liveParameter(fmt.Sprint("/it/", i)), value)
			}
		}
	})
}

// identity names each sink's object for an import.
func identity(s sinkWorld) string {
	id := s.kind.importID(s.world)
	switch namespace, name, _ := strings.Cut(id, "/"); {
	case s.kind.read == "kubernetes:GET":
		return fmt.Sprintf("{ namespace = %q, name = %q }", namespace, name)
	case s.kind.name == "ssm_parameter":
		return fmt.Sprintf("{ name = %q }", id)
	}
	return fmt.Sprintf("{ secret_id = %q }", id)
}

func TestImportGeneratesBlocksThatNeedOnlyTheirValues(t *testing.T) {
	slow(t)
	onAllSinks(t, sinkKinds, func(a allSinks) {
		existing := a.marker()
		a.declare(func(s sinkWorld) string {
			s.kind.put(a.world, existing)
			// OpenTofu 1.11 has no import by identity.
			which := fmt.Sprintf("id = %q", s.kind.importID(a.world))
			if a.isTerraform() {
				which = "identity = " + identity(s)
			}
			return fmt.Sprintf("import {\n to = %s\n provider = mayfly\n %s\n}", s.address(), which)
		})
		a.run("plan", "-generate-config-out=generated.tf").has(everySink("to import, 0 to add, 0 to change"), "has no value yet")

		a.setValue()
		generated := a.readFile("generated.tf")
		for argument, value := range map[string]string{
			"data_wo": "{ key = var.value }", "value_wo": "var.value", "secret_string_wo": "var.value",
			"data_wo_revision": "1", "value_wo_version": "1", "secret_string_wo_version": "1",
		} {
			generated = setArgument(generated, argument, value)
		}
		a.write("generated.tf", generated)
		a.write("main.tf", strings.ReplaceAll(a.readFile("main.tf"), "provider = mayfly", ""))
		a.apply().has(everySink("imported"))
		a.hold(existing)
		a.planIsEmpty()
	})
}

// setArgument replaces each null value of an argument in a configuration.
func setArgument(config, argument, value string) string {
	lines := strings.Split(config, "\n")
	for i, line := range lines {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == argument && fields[2] == "null" {
			lines[i] = argument + " = " + value
		}
	}
	return strings.Join(lines, "\n")
}

func TestOneMoreApplyConvergesAfterAKill(t *testing.T) {
	slow(t)
	onAllSinks(t, owningSinks, func(a allSinks) {
		a.setValue()
		a.declare(func(s sinkWorld) string {
			return strings.NewReplacer(`name = "it"`, `name = "it-${count.index}"`, `"/it"`, `"/it-${count.index}"`).Replace(with("", "count = 25")(s))
		})
		a.init()

		killable, kill := context.WithCancel(a.Context())
		defer kill()
		for _, s := range a.each {
			a.tapOf(s.kind.create).Inject(s.kind.create, 12, tap.Exchange.Pass)
			a.tapOf(s.kind.create).Inject(s.kind.create, tap.Always, tap.Unheard(func(x tap.Exchange) {
				kill()
				tap.Silence(x)
			}))
		}
		if _, err := a.workspace.Run(killable, "apply", "-auto-approve"); err == nil || !strings.Contains(err.Error(), "killed") {
			a.Fatalf("expected the apply to be killed, but got %v", err)
		}
		a.mendCutState()
		a.AWSTap.Heal()
		a.KubeTap.Heal()

		a.apply()
		a.planIsEmpty()
		equal(a.world, "resources in state", strings.Count(a.run("state", "list").text, ".it["), 50)
	})
}

func TestSinksWaitForAProviderThatIsConfiguredInTheSameApply(t *testing.T) {
	slow(t)
	onAllSinks(t, sinkKinds, func(a allSinks) {
		declare := func(generation int, region string) {
			a.declare(with(""), fmt.Sprintf(`
				resource "terraform_data" "made" {
				  input            = { host = %q, role = %q, region = %q }
				  triggers_replace = %d
				}
				provider "mayfly" {
				  assume_role { role_arn = terraform_data.made.output.role }
				  kubernetes {
				    host                   = terraform_data.made.output.host
				    cluster_ca_certificate = %q
				  }
				}
				provider "mayfly" {
				  alias  = "moving"
				  region = terraform_data.made.output.region
				}
				resource "mayfly_ssm_parameter" "moving" {
				  provider = mayfly.moving
				  name     = "/moving"
				  value_wo = var.value
				}`, a.KubeURL, a.RoleARN("made"), region, generation, stack.Cluster.Serving.Certificate))
		}
		a.setEnv("KUBE_TOKEN", stack.Cluster.Token)
		for generation, c := range []struct{ region, plan string }{
			{"us-east-1", fmt.Sprint(len(a.each)+2, " to add")},
			{"eu-west-1", fmt.Sprintf("1 to add, %d to change, 1 to destroy", len(a.each)+1)},
		} {
			value := a.setValue()
			declare(generation, c.region)
			a.AWSTap.Forget()
			a.KubeTap.Forget()
			a.plan().has(c.plan)
			equal(a.world, "calls while planning", len(a.AWSTap.Calls(""))+len(a.KubeTap.Calls("")), 0)
			if generation == 0 {
				a.applySaved()
			} else {
				a.fails("apply", planFile).has(`Cannot update parameter "/moving"`, "needs a replacement")
				a.apply().has(oneReplace)
			}
			a.hold(value)
		}
		equal(a.world, "the parameter in its old region", a.liveParameter("/moving"), "")
		a.output(a.readFile("terraform.tfstate")).has("arn:aws:ssm:eu-west-1:")
	})
}

func TestResentWritesConverge(t *testing.T) {
	t.Parallel()
	for _, kind := range sinkKinds {
		t.Run(kind.name, func(t *testing.T) {
			w := alone(t)
			kind.prepare(w)
			sink := w.sink(kind.name)
			for _, operation := range []string{kind.create, kind.update} {
				value := w.marker()
				w.tapOf(operation).Inject(operation, 1, tap.Unheard(tap.Reset))
				sink.apply(kind.json, value, w.Namespace)
				equal(w, "the live value", kind.live(w), value)
			}
		})
	}
}

func TestPinnedAWSSinkNeedsNoRightToRead(t *testing.T) {
	t.Parallel()
	for _, kind := range sinkKinds[1:3] {
		t.Run(kind.name, func(t *testing.T) {
			w := alone(t)
			kind.prepare(w)
			w.AWSTap.Inject(kind.read, tap.Always, tap.Deny)
			sink := w.sink(kind.name)
			for _, pin := range []string{"1", "2"} {
				value := w.marker()
				config := strings.TrimSuffix(fmt.Sprintf(kind.json, value), "}") + fmt.Sprintf(", %q: %q}", kind.pin, pin)
				sink.apply("%s", config)
				equal(w, "the live value", kind.live(w), value)
				plan := sink.plan("%s", config)
				equal(w, "the next plan", []string{string(plan.Action), plan.Warnings}, []string{string(providertest.NoOp), ""})
			}
		})
	}
}
