package sinktest

import (
	"fmt"
	"strings"

	"terraform-provider-mayfly/internal/providertest"
)

func movable(t Traits) bool { return t.PeerType != "" }

const neverWrites = "a move never writes"

// moveFromPeer moves a peer's resource whose object holds the configured value.
func (s *trial) moveFromPeer() {
	s.Helper()
	s.values = s.theirs("one")
	s.adopt(true)
}

// stopsBeforeUpdate is an apply that fails before it reaches the resource. Terraform saves the move all the same.
func (s *trial) stopsBeforeUpdate(f flags) {
	s.Helper()
	o := s.plan(f).succeeds().does(update)
	o.plan.Action = noOp
	s.carryOut(s.Context(), o, s.process()).succeeds()
}

func (s *trial) isExposed(want bool) {
	s.Helper()
	if got := s.resource.State().Get("exposed"); (got == "true") != want {
		s.Fatalf("exposed is %s, want %v", got, want)
	}
}

// moveClauses say that a move from another provider never writes a copy, and never creates one.
func moveClauses() []clause {
	return []clause{
		{"a move of an equal value needs no update, and a later rotation goes through", movable, func(s *trial) {
			s.moveFromPeer()
			// An update has to record the keys where the object is shared, and where the contract's key is not the peer's.
			if o := s.apply(); !s.Unmarked && !s.RemovesKeys {
				o.does(noOp).isSilent()
			}
			s.isExposed(true)
			s.values = Data{Key: fresh()}
			s.apply().does(update)
			s.holds("one", s.values)
			s.isExposed(false)
			s.settled()
		}},

		{"a move of a value that differs fails untouched, and names the ways on", movable, func(s *trial) {
			s.moveFromPeer()
			byHand := Data{Key: fresh()}
			s.Edit("one", byHand)
			s.plan(flags{}).fails(neverWrites, "Correct", "ignore_changes", "overwrite = true")
			s.plan(withoutRefresh()).fails(neverWrites)
			s.plan(flags{Options: providertest.Options{IgnoreChanges: []string{s.Value}}}).succeeds()
			s.overwrite = new(true)
			s.plan(flags{}).succeeds().does(update)

			s.values, s.overwrite = byHand, nil
			s.apply()
			s.holds("one", byHand)
			s.values = Data{Key: fresh()}
			s.apply()
			s.holds("one", s.values)
		}},

		{"a move of an ignored value needs no update, and never writes", both(movable, marked), func(s *trial) {
			ignoring := flags{Options: providertest.Options{IgnoreChanges: []string{s.Value}}}
			byHand := s.theirs("one")
			s.adopt(true)
			s.run(ignoring).succeeds().does(noOp).isSilent()
			s.label = "edited"
			s.run(ignoring).succeeds()
			s.holds("one", byHand)
		}},

		{"a move with overwrite writes", movable, func(s *trial) {
			s.moveFromPeer()
			s.values, s.overwrite = Data{Key: fresh()}, new(true)
			s.run(flags{atPlan: unknownValue}).succeeds().does(update)
			s.holds("one", s.values)
			s.isExposed(false)
		}},

		{"the apply decides a move of an unknown value, until an update succeeds", movable, func(s *trial) {
			s.moveFromPeer()
			live := s.values
			s.values = Data{Key: fresh()}
			o := s.run(flags{atPlan: unknownValue}).does(update).fails(neverWrites)
			if !o.plan.Value.IsFullyKnown() {
				s.Errorf("the plan leaves an attribute unknown: %v", o.plan.Value)
			}
			s.run(flags{atPlan: unknownValue}).fails(neverWrites)
			s.plan(flags{}).fails(neverWrites)
			s.holds("one", live)

			s.values = live
			s.run(flags{atPlan: unknownValue}).succeeds().does(update)
			s.isExposed(true)
			s.settled()
			s.values = Data{Key: fresh()}
			s.run(flags{atPlan: unknownValue}).succeeds()
			s.holds("one", s.values)
		}},

		{"an edit survives a move whose apply stopped before the update", both(movable, marked), func(s *trial) {
			s.moveFromPeer()
			byHand := Data{Key: fresh()}
			s.Edit("one", byHand)
			s.stopsBeforeUpdate(flags{atPlan: unknownValue})
			s.run(flags{}).fails(neverWrites)
			s.holds("one", byHand)
		}},

		{"reverting a move that found another value deletes nothing", both(movable, deletes), func(s *trial) {
			s.moveFromPeer()
			byHand := Data{Key: fresh()}
			s.Edit("one", byHand)
			s.run(flags{atPlan: unknownValue}).fails(neverWrites)
			s.run(flags{destroy: true}).fails("No apply has checked it", "state rm")
			s.holds("one", byHand)
			s.values = byHand
			s.apply()
			s.destroy()
		}},
		{"a move under an unknown pin records it, and keeps every computed attribute known", movable, func(s *trial) {
			s.moveFromPeer()
			s.pinGenerated("1")
			s.keepExisting = true
			o := s.run(flags{atPlan: unknownPin}).succeeds().does(update)
			if unknowns := strings.Count(fmt.Sprint(o.plan.Value), "<unknown>"); unknowns != 1 {
				s.Errorf("the plan leaves more than the pin unknown: %v", o.plan.Value)
			}
			s.holds("one", s.values)
			s.isExposed(true)
			s.pin = "2"
			s.apply()
			s.rotated(s.values)
			s.isExposed(false)
		}},

		{"a move creates nothing where the object is missing or another", movable, func(s *trial) {
			s.moveFromPeer()
			s.overwrite = new(true)
			s.Remove("one")
			s.plan(flags{}).fails("The old state had it in", "never creates")
			s.holds("one", nil)

			s.moveFromPeer()
			s.run(flags{atPlan: unknownValue, between: func() { s.Remove("one") }}).fails("never creates")
			s.holds("one", nil)
		}},

		{"a move replaces nothing", movable, func(s *trial) {
			s.moveFromPeer()
			s.prepare("two")
			before := s.Read("two")
			s.target = "two"
			s.plan(flags{}).fails("The old state had it in")
			s.run(flags{atPlan: unknownTarget}).does(update).fails("Cannot")
			s.holds("one", s.values)
			s.holds("two", before)
		}},
	}
}
