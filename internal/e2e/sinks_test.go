//go:build acceptance

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

// sinkKind describes a sink, so that one suite can run over all three. The
// resource and its object are both named "it".
type sinkKind struct {
	name     string
	body     string // with %s for the value
	json     string // the same, with %[1]q for the value and %[2]q for the namespace
	pin      string
	revision string // the attribute that a write changes
	// metadata is an argument whose change updates the sink without touching the value.
	metadata string

	read, create, update string // operations
	tap                  func(*world) *tap.Tap

	prepare  func(*world)
	importID func(*world) string
	live     func(*world) string
	put      func(w *world, value string)
	remove   func(*world) // nil if the sink does not own its object
}

var sinkKinds = []sinkKind{
	{
		name: "kubernetes_secret", pin: "data_wo_revision", revision: "revision", metadata: "wait_for_service_account_token = false",
		body: "metadata {\n name = \"it\"\n namespace = var.namespace\n}\n data_wo = { key = %s }",
		json: `{"metadata": [{"name": "it", "namespace": %[2]q}], "data_wo": {"key": %[1]q}}`,
		read: "kubernetes:GET", create: "kubernetes:POST", update: "kubernetes:PATCH",
		tap:      func(w *world) *tap.Tap { return w.KubeTap },
		prepare:  func(*world) {},
		importID: func(w *world) string { return w.Namespace + "/it" },
		live:     func(w *world) string { return w.kubeData("it")["key"] },
		put:      func(w *world, value string) { w.putKubeData("it", data{"key": value}) },
		remove:   func(w *world) { w.kube("DELETE", "/api/v1/NS/secrets/it", "") },
	},
	{
		name: "ssm_parameter", pin: "value_wo_version", revision: "version", metadata: `tags = { team = "shop" }`,
		body: "name = \"/it\"\n value_wo = %s",
		json: `{"name": "/it", "value_wo": %[1]q}`,
		read: "ssm:GetParameter", create: "ssm:PutParameter", update: "ssm:PutParameter",
		tap:      func(w *world) *tap.Tap { return w.AWSTap },
		prepare:  func(*world) {},
		importID: func(*world) string { return "/it" },
		live:     func(w *world) string { return w.liveParameter("/it") },
		put:      func(w *world, value string) { w.putParameter("/it", value) },
		remove: func(w *world) {
			must(w.ssm().DeleteParameter(w.Context(), &ssm.DeleteParameterInput{Name: new("/it")}))
		},
	},
	{
		name: "secretsmanager_secret_version", pin: "secret_string_wo_version", revision: "version_id",
		body: "secret_id = \"it\"\n secret_string_wo = %s",
		json: `{"secret_id": "it", "secret_string_wo": %[1]q}`,
		read: "secretsmanager:GetSecretValue", create: "secretsmanager:PutSecretValue", update: "secretsmanager:PutSecretValue",
		tap:      func(w *world) *tap.Tap { return w.AWSTap },
		prepare:  func(w *world) { w.createSecret(secretsmanager.CreateSecretInput{Name: new("it")}) },
		importID: func(*world) string { return "it" },
		live:     func(w *world) string { return w.liveSecret("it") },
		put:      func(w *world, value string) { w.putSecret("it", value) },
	},
}

// sinkWorld is a world with one sink, whose value is var.value.
type sinkWorld struct {
	*world
	kind sinkKind
}

func (s sinkWorld) address() string { return "mayfly_" + s.kind.name + ".it" }

func (s sinkWorld) block(value string, arguments ...string) string {
	return fmt.Sprintf("resource \"mayfly_%s\" \"it\" {\n%s\n%s\n}\n", s.kind.name, fmt.Sprintf(s.kind.body, value), strings.Join(arguments, "\n"))
}

func (s sinkWorld) declare(arguments ...string) {
	s.configure("%s", s.block("var.value", arguments...))
}

func (s sinkWorld) pinned(pin string) string { return s.kind.pin + " = " + pin }

func (s sinkWorld) holds(want string) {
	s.Helper()
	equal(s.world, "the live value", s.kind.live(s.world), want)
}

func (s sinkWorld) inject(operation string, times int, fault tap.Fault) {
	s.kind.tap(s.world).Inject(operation, times, fault)
}

func (s sinkWorld) heal() { s.kind.tap(s.world).Heal() }

func (s sinkWorld) revision() string { return s.attribute(s.kind.revision) }

// applied starts a test from a tracking sink that has been applied.
func (s sinkWorld) applied() (value string) {
	s.Helper()
	value = s.setValue()
	s.declare()
	s.apply()
	s.holds(value)
	return value
}

func onSinks(t *testing.T, kinds []sinkKind, test func(sinkWorld)) {
	t.Helper()
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				kind.prepare(w)
				test(sinkWorld{w, kind})
			})
		})
	}
}

// owningSinks create and delete their objects. The Secrets Manager sink only adds versions.
var owningSinks = slices.DeleteFunc(slices.Clone(sinkKinds), func(kind sinkKind) bool { return kind.remove == nil })

func TestTrackingSinkFollowsItsSourceAndRepairsEdits(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		s.applied()
		first := s.revision()
		s.planIsEmpty()

		value := s.setValue()
		s.plan().has(oneUpdate, "differs from its configuration")
		s.applySaved()
		s.holds(value)
		differs(s.world, "the revision", s.revision(), first)

		s.kind.put(s.world, s.marker())
		s.apply().has(oneUpdate)
		s.holds(value)
		s.plan("-refresh=false").has("No changes.")
	})
}

func TestRotationBetweenPlanAndApplyIsNoError(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		original := s.applied()
		revision := s.revision()

		s.setValue()
		s.plan().has(oneUpdate)
		s.setEnv("TF_VAR_value", original)
		s.applySaved()
		equal(s.world, "the revision after a needless update", s.revision(), revision)

		// An update planned for another reason finds the rotation too.
		if s.declare(s.kind.metadata); s.kind.metadata == "" {
			s.setValue()
		}
		s.plan().has(oneUpdate)
		latest := s.setValue()
		s.applySaved()
		s.holds(latest)
	})
}

func TestUnknownValuePlansACheckAndWritesOnlyADifference(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		s.applied()
		revision := s.revision()
		s.configure("%s", s.block(`timestamp() == "" ? "" : var.value`))
		s.apply().has(oneUpdate)
		equal(s.world, "the revision", s.revision(), revision)

		value := s.setValue()
		s.apply().has(oneUpdate)
		s.holds(value)
	})
}

func TestPinnedSinkWritesOnlyWhenItsPinChanges(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		value := s.setValue()
		s.declare(s.pinned("1"))
		s.apply()
		revision := s.revision()

		next := s.setValue()
		s.planIsEmpty()
		s.declare(s.pinned("1"), s.kind.metadata)
		s.apply()
		s.holds(value)
		equal(s.world, "the revision", s.revision(), revision)

		s.declare(s.pinned(`"b7f0c1de-uuid"`))
		s.apply().has(oneUpdate)
		s.holds(next)

		s.kind.put(s.world, s.marker())
		s.planIsEmpty()
		s.declare()
		s.apply()
		s.holds(next)
	})
}

func TestFailedWriteIsNeverRecorded(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		value := s.setValue()
		s.declare(s.pinned("1"))
		s.inject(s.kind.create, 1, tap.Echo)
		s.applyFails().has("policy says no", "[redacted]")
		s.apply().has(oneCreate)

		next := s.setValue()
		s.declare(s.pinned("2"))
		s.inject(s.kind.update, 1, tap.Echo)
		s.applyFails().has("policy says no", "[redacted]")
		s.holds(value)
		equal(s.world, "the recorded pin", s.attribute(s.kind.pin), "1")
		s.apply().has(oneUpdate)
		s.holds(next)
	})
}

// unrecorded lets a write land, while the apply hears only of a failure.
var unrecorded = tap.Unheard(tap.Refuse(http.StatusBadRequest, "BadGateway", "no idea how that went"))

func TestDeniedIsNotAbsent(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		s.applied()
		revision := s.revision()
		planDenied := func() {
			s.inject(s.kind.read, tap.Always, tap.Deny)
			s.plan().has(oneUpdate, "Warning: Cannot", "Access is denied.", "checked during apply")
			s.heal()
		}
		planDenied()
		s.applySaved()
		equal(s.world, "the revision when nothing differed", s.revision(), revision)

		value := s.setValue()
		planDenied()
		s.applySaved()
		s.holds(value)

		// A write whose reply was lost reaches state, though no plan can see it.
		s.setValue()
		revision = s.revision()
		s.inject(s.kind.update, 1, unrecorded)
		s.applyFails()
		planDenied()
		s.applySaved()
		differs(s.world, "the revision", s.revision(), revision)

		s.inject("", tap.Always, tap.Refuse(http.StatusUnauthorized, "UnrecognizedClientException", "who is this"))
		s.fails("plan").has("the credentials")
	})
}

func TestPinnedAWSSinkNeedsNoRightToRead(t *testing.T) {
	onSinks(t, sinkKinds[1:], func(s sinkWorld) {
		s.inject(s.kind.read, tap.Always, tap.Deny)
		for _, pin := range []string{"1", "2"} {
			value := s.setValue()
			s.declare(s.pinned(pin))
			s.apply()
			s.holds(value)
		}
		s.planIsEmpty()
	})
}

func TestLostRepliesConverge(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		value := s.setValue()
		s.declare()
		s.inject(s.kind.create, 1, unrecorded)
		s.applyFails()
		s.holds(value)
		s.apply().has(oneCreate)

		value = s.setValue()
		revision := s.revision()
		s.inject(s.kind.update, 1, unrecorded)
		s.applyFails()
		s.apply().has("0 added, 0 changed")
		s.holds(value)
		differs(s.world, "the revision", s.revision(), revision)
	})
}

func TestResentWritesConverge(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		s.inject(s.kind.create, 1, tap.Unheard(tap.Reset))
		s.applied()
		value := s.setValue()
		s.inject(s.kind.update, 1, tap.Unheard(tap.Reset))
		s.apply()
		s.holds(value)
		s.planIsEmpty()
	})
}

func TestReadsThatLagWritesCauseNoDrift(t *testing.T) {
	onSinks(t, sinkKinds[1:], func(s sinkWorld) {
		s.Account.Lag()
		s.applied()
		s.planIsEmpty()
		s.setValue()
		s.apply()
		s.planIsEmpty()
	})
}

func TestImportCarriesNoValueAndTheFirstPinDoesNotWrite(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		existing := s.marker()
		s.kind.put(s.world, existing)
		generated := s.setValue()
		s.configure("%s\nimport {\n to = %s\n id = %q\n}", s.block("var.value", s.pinned("1")), s.address(), s.kind.importID(s.world))
		s.plan().has("1 to import, " + oneUpdate)
		s.applySaved()
		s.holds(existing)
		s.planIsEmpty()

		s.declare(s.pinned("2"))
		s.apply()
		s.holds(generated)
		if s.destroy(); s.kind.remove != nil {
			s.holds("")
		} else {
			s.holds(generated)
		}
	})
}

func TestAnothersObjectIsRefusedUntouchedUnlessOverwriteIsSet(t *testing.T) {
	onSinks(t, owningSinks, func(s sinkWorld) {
		theirs := s.marker()
		s.kind.put(s.world, theirs)
		ours := s.setValue()
		s.declare()
		s.applyFails().has("already exists", "`import` it with the ID", "`overwrite = true`")
		s.holds(theirs)

		s.declare("overwrite = true")
		s.apply()
		s.holds(ours)
		s.planIsEmpty()
	})
}

func TestDeleteRemovesOnlyTheObjectThatWeMade(t *testing.T) {
	onSinks(t, owningSinks, func(s sinkWorld) {
		s.applied()
		s.plan("-destroy")
		theirs := s.marker()
		s.kind.remove(s.world)
		s.kind.put(s.world, theirs)
		s.applySaved()
		s.holds(theirs)
	})
}

func TestObjectThatHasGoneIsMadeAgain(t *testing.T) {
	onSinks(t, owningSinks, func(s sinkWorld) {
		s.applied()
		value := s.setValue()
		s.plan().has(oneUpdate)
		s.kind.remove(s.world)
		s.applySaved()
		s.holds(value)

		// Made again by an update that is never recorded, it is still ours to destroy.
		s.setValue()
		s.plan().has(oneUpdate)
		s.kind.remove(s.world)
		s.inject(s.kind.create, 1, unrecorded)
		s.fails("apply", planFile)
		s.apply()
		s.destroy()
		s.holds("")
		value = s.applied()

		s.kind.remove(s.world)
		s.apply().has(oneCreate)
		s.holds(value)
	})
}

func TestReplacementUnderAFixedNameNeverEndsWithTheObjectGone(t *testing.T) {
	onSinks(t, owningSinks, func(s sinkWorld) {
		const createFirst = "lifecycle { create_before_destroy = true }"
		value := s.applied()
		s.apply("-replace=" + s.address()).lacks("Left in place")
		s.holds(value)

		s.declare(createFirst)
		s.apply("-replace=" + s.address()).has("Left in place")
		s.holds(value)

		next := s.setValue()
		s.applyFails("-replace=" + s.address()).has("create_before_destroy")
		s.holds(value)

		s.declare(createFirst, "overwrite = true")
		s.apply("-replace=" + s.address())
		s.holds(next)
		s.destroy()
		s.holds("")
	})
}

func TestTaintedSinkIsReplaced(t *testing.T) {
	onSinks(t, owningSinks, func(s sinkWorld) {
		s.applied()
		for _, arguments := range []string{"", "overwrite = true\nlifecycle { create_before_destroy = true }"} {
			s.declare(arguments)
			s.run("taint", s.address())
			value := s.setValue()
			s.apply().has(oneReplace)
			s.holds(value)
		}
	})
}

func TestOneMoreApplyConvergesAfterAKill(t *testing.T) {
	onSinks(t, owningSinks, func(s sinkWorld) {
		s.setValue()
		s.configure("%s", strings.NewReplacer(`name = "it"`, `name = "it-${count.index}"`, `"/it"`, `"/it-${count.index}"`).
			Replace(s.block("var.value", "count = 50")))
		s.init()

		killable, kill := context.WithCancel(s.Context())
		defer kill()
		s.inject(s.kind.create, 25, tap.Exchange.Pass)
		s.inject(s.kind.create, tap.Always, tap.Unheard(func(x tap.Exchange) {
			kill()
			tap.Silence(x)
		}))
		if _, err := s.workspace.Run(killable, "apply", "-auto-approve"); err == nil || !strings.Contains(err.Error(), "killed") {
			s.Fatalf("expected the apply to be killed, but got %v", err)
		}
		s.heal()

		s.apply("-parallelism=50")
		s.planIsEmpty()
		equal(s.world, "resources in state", strings.Count(s.run("state", "list").text, s.address()), 50)
	})
}

func TestSinksWaitForAProviderThatIsConfiguredInTheSameApply(t *testing.T) {
	onSinks(t, sinkKinds, func(s sinkWorld) {
		declare := func(generation int) {
			s.configure(`%s
				resource "terraform_data" "made" {
				  input            = { host = %q, role = %q }
				  triggers_replace = %d
				}
				provider "mayfly" {
				  assume_role { role_arn = terraform_data.made.output.role }
				  kubernetes {
				    host                   = terraform_data.made.output.host
				    cluster_ca_certificate = %q
				  }
				}`, s.block("var.value"), s.KubeURL, s.RoleARN("made"), generation, stack.Cluster.Serving.Certificate)
		}
		s.setEnv("KUBE_TOKEN", stack.Cluster.Token)
		for generation, plan := range []string{"2 to add", "1 to add, 1 to change, 1 to destroy"} {
			value := s.setValue()
			declare(generation)
			s.AWSTap.Forget()
			s.KubeTap.Forget()
			s.plan().has(plan)
			equal(s.world, "calls while planning", len(s.AWSTap.Calls(""))+len(s.KubeTap.Calls("")), 0)
			s.applySaved()
			s.holds(value)
		}
	})
}
