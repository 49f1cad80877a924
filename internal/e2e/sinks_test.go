//go:build acceptance

package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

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

		s.apply()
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
