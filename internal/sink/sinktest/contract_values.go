package sinktest

import (
	"fmt"
	"strings"

	"terraform-provider-mayfly/internal/providertest"
)

// valueClauses say when a sink writes its value.
func valueClauses() []clause {
	return []clause{
		{"tracking follows the source and repairs edits", always, func(s *trial) {
			s.apply().does(create)
			s.settled()
			before := s.revision()
			s.values = Data{Key: fresh()}
			if o := s.apply().does(update).warns("differs from its configuration"); strings.Contains(o.plan.Warnings, s.Pin) {
				s.Error("a pin was advised, which would stop the copy following")
			}
			s.holds("one", s.values)
			if s.revision() == before {
				s.Error("a write left the revision as it was")
			}
			s.Edit("one", Data{Key: fresh()})
			s.apply().does(update)
			s.holds("one", s.values)
			s.plan(flags{Options: providertest.Options{NoRefresh: true}}).succeeds().does(noOp)
		}},

		{"the apply compares again", always, func(s *trial) {
			s.apply()
			original, revision := s.values, s.revision()
			s.values = Data{Key: fresh()}
			s.run(flags{between: func() { s.values = original }}).succeeds().does(update)
			s.run(flags{atPlan: unknownValue}).succeeds().does(update)
			if s.revision() != revision {
				s.Error("a needless update moved the revision")
			}
			s.run(flags{atPlan: unknownValue, between: func() { s.values = Data{Key: fresh()} }}).succeeds()
			s.holds("one", s.values)
		}},

		{"a pinned value is written only when the pin changes", always, func(s *trial) {
			s.pinGenerated("1")
			s.apply()
			first := s.live()
			s.settled()
			s.label = "edited"
			s.apply()
			s.run(flags{atPlan: unknownPin}).succeeds()
			s.holds("one", first)
			s.pin = "2"
			s.apply().does(update).isSilent()
			s.rotated(first)
			s.Edit("one", Data{Key: fresh()})
			s.settled()
			s.pin, s.generated = "", false
			s.apply()
			s.holds("one", s.values)
		}},

		{"the first pin after an import or a move is only recorded, whatever tracking wrote", always, func(s *trial) {
			s.eachAdoption(func(moved bool) {
				s.theirs("one")
				s.adopt(moved)
				if moved {
					s.overwrite = new(true)
				}
				s.apply()
				tracked := s.live()
				s.holds("one", s.values)
				s.pinGenerated("1")
				s.apply().does(update).isSilent()
				s.holds("one", tracked)
				s.settled()
				s.pin = "2"
				s.apply()
				s.rotated(tracked)
			})
		}},

		{"any other first pin warns if it replaces the value", always, func(s *trial) {
			s.apply()
			s.pin = "1"
			s.plan(flags{}).succeeds().isSilent()
			s.plan(flags{atPlan: unknownValue}).succeeds().warns(replacesLiveValue)
			s.generated = true
			s.apply().warns(replacesLiveValue, "keep_existing")
			s.rotated(s.values)
		}},

		{"keep_existing keeps a value through a first pin and lost state", always, func(s *trial) {
			s.apply()
			s.pinGenerated("1")
			s.keepExisting = true
			number := s.number()
			if o := s.apply(); o.plan.Get(s.Revision) != s.revision() || o.plan.Get("number") != fmt.Sprint(number) || o.plan.Warnings != "" {
				s.Errorf("a first pin that keeps the value planned more than the pin: %v %s", o.plan.Value, o.plan.Warnings)
			}
			s.resource.Forget()
			s.apply().does(create).warnsOnlyOfMark(s.Traits)
			s.holds("one", s.values)
			s.settled()
			s.pin = "2"
			s.apply()
			s.rotated(s.values)
		}},

		{"keep_existing writes where there is nothing, and needs a pin", always, func(s *trial) {
			s.keepExisting = true
			s.plan(flags{}).fails("needs a pin", s.Pin)
			s.pin = "1"
			s.LoseReply()
			s.run(flags{})
			s.holds("one", s.values)
			s.generated = true
			s.apply()
			s.holds("one", s.values)
		}},

		{"a value that may not be read is never taken for none", always, func(s *trial) {
			theirs := s.theirs("one")
			s.pinGenerated("1")
			s.DenyReads()
			s.overwrite = new(false)
			s.run(flags{}).fails("denied")
			s.keepExisting = true
			if kept := s.run(flags{}); s.Keyed {
				kept.fails("denied")
			} else {
				kept.succeeds()
			}
			s.holds("one", theirs)
		}},

		{"denied is not absent", always, func(s *trial) {
			s.apply()
			for _, next := range []Data{s.values, {Key: fresh()}} {
				s.values = next
				s.DenyReads()
				s.run(flags{between: s.Heal}).succeeds().does(update).warns("denied", "checked during apply")
				s.holds("one", next)
			}
			s.pin = "1"
			s.apply()
			s.DenyReads()
			s.plan(flags{}).succeeds().does(noOp)
		}},

		{"a write whose reply is lost is not recorded, says so, and converges", always, func(s *trial) {
			s.LoseReply()
			s.run(flags{})
			s.apply()
			s.values, s.pin = Data{Key: fresh()}, "1"
			s.LoseReply()
			lost := s.run(flags{}).ownsUp()
			if pin := s.resource.State().Get(s.Pin); lost.err != nil && pin != "<null>" {
				s.Errorf("the failed write recorded the pin %s", pin)
			}
			s.apply()
			s.holds("one", s.values)
			s.settled()
		}},

		{"ignore_changes on the value is honoured", always, func(s *trial) {
			ignoring := flags{Options: providertest.Options{IgnoreChanges: []string{s.Value}}}
			s.generated = true
			s.run(ignoring).succeeds()
			byHand := Data{Key: fresh()}
			s.Edit("one", byHand)
			s.plan(ignoring).succeeds().does(noOp).isSilent()
			s.label = "edited"
			s.run(ignoring).succeeds()
			s.pin = "1"
			s.run(ignoring).succeeds()
			s.plan(ignoring).succeeds().does(noOp).isSilent()
			s.holds("one", byHand)
			s.settled()
			s.pin = "2"
			s.run(ignoring).succeeds()
			s.rotated(byHand)
		}},

		{"a null value is an error, and not an ignored one", func(t Traits) bool { return !t.Keyed || !t.Owns }, func(s *trial) {
			values := s.values
			s.values = nil
			s.plan(flags{}).fails("is null", "allow_missing")
			s.values = values
			s.apply()
			s.values = nil
			s.plan(flags{}).fails("is null")
		}},
	}
}
