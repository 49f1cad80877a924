package sinktest

import (
	"sync"
	"time"

	"terraform-provider-mayfly/internal/providertest"
)

func replacing(createFirst bool) flags {
	return flags{Options: providertest.Options{Replace: true, CreateBeforeDestroy: createFirst}}
}

// ownerClauses say whose an object is, and that another's is left alone.
func ownerClauses() []clause {
	return []clause{
		{"another's value is refused untouched unless overwrite is set", refuses, func(s *trial) {
			theirs := s.theirs("one")
			s.run(flags{}).fails("left untouched", "`overwrite = true`", "keep_existing")
			s.holds("one", theirs)
			s.overwrite = new(true)
			s.apply().warns(replacesLiveValue, "keep_existing")
			s.holds("one", s.values)
			s.settled()
		}},

		{"a create writes over a value with a warning, unless overwrite says otherwise", overwrites, func(s *trial) {
			s.plan(flags{}).succeeds().isSilent()
			theirs := s.theirs("one")
			s.overwrite = new(false)
			s.run(flags{}).fails("left untouched")
			s.holds("one", theirs)
			s.overwrite = new(true)
			s.plan(flags{}).succeeds().isSilent()
			s.overwrite = nil
			s.apply().warns(replacesLiveValue, "keep_existing")
			s.holds("one", s.values)
		}},

		{"a create that follows a refresh which dropped the resource warns as any other does", always, func(s *trial) {
			if !s.Overwrites {
				s.overwrite = new(true)
			}
			s.apply()
			s.theirs("one")
			s.plan(flags{}).succeeds().does(create).warns(replacesLiveValue)
		}},

		{"a create warns of the value that it replaces, even if a resource in its own state wrote that", both(deletes, marked), func(s *trial) {
			s.apply()
			sibling := s.other()
			sibling.values, sibling.overwrite = Data{Key: fresh()}, new(true)
			s.settled()
			plan, err := sibling.resource.Plan(s.Context(), s.provider, sibling.render(sibling.block), providertest.Options{})
			outcome{t: s.T, plan: plan, err: err}.succeeds().does(create).warns(replacesLiveValue)
		}},

		{"a create adopts what an unrecorded one left", marked, func(s *trial) {
			s.apply()
			s.resource.Forget()
			s.apply().does(create).warnsOnlyOfMark(s.Traits)
			s.settled()
			if s.destroy(); s.Owns {
				s.holds("one", nil)
			}
		}},

		{"where there are no marks, only an import adopts what an unrecorded create left", func(t Traits) bool { return t.Unmarked }, func(s *trial) {
			s.apply()
			s.run(replacing(true)).fails("left untouched", "create_before_destroy")
			s.resource.Forget()
			s.run(flags{}).does(create).fails("left untouched", "`import`")
			s.adopt(false)
			s.apply()
			s.holds("one", s.values)
			s.settled()
		}},

		{"a missing target is an error", func(t Traits) bool { return !t.Owns }, func(s *trial) {
			s.target = "absent"
			s.run(flags{}).does(create).fails("does not exist")
			s.holds("absent", nil)
		}},

		{"an object that has gone is made again", owns, func(s *trial) {
			s.apply()
			s.Remove("one")
			s.apply().does(create)
			s.values = Data{Key: fresh()}
			s.DenyReads()
			s.run(flags{between: func() { s.Heal(); s.Remove("one") }}).succeeds().does(update)
			s.holds("one", s.values)
			s.destroy()
			s.holds("one", nil)
		}},

		{"destroy leaves an object that another has made anew", always, func(s *trial) {
			var theirs Data
			recreated := flags{destroy: true, between: func() { theirs = s.theirs("one") }}
			s.apply()
			s.run(recreated).succeeds()
			s.holds("one", theirs)
			s.eachAdoption(func(moved bool) {
				s.adopt(moved)
				if moved && s.RemovesKeys { // Such a move is over, and allows a destroy, only once an update has claimed the keys.
					s.values = theirs
					s.apply()
				}
				s.run(recreated).succeeds()
				s.holds("one", theirs)
			})
			s.adopt(false)
			theirs = s.theirs("one")
			s.destroy()
			s.holds("one", theirs)
		}},

		{"destroy deletes an imported or moved object, edited or not", owns, func(s *trial) {
			s.eachAdoption(func(moved bool) {
				s.theirs("one")
				s.adopt(moved)
				s.run(flags{destroy: true, between: func() { s.Edit("one", Data{Key: fresh()}) }}).succeeds()
				s.holds("one", nil)
			})
		}},

		{"a tainted resource replaces its own object and no other", deletes, func(s *trial) {
			s.apply()
			s.values, s.resource.Tainted = Data{Key: fresh()}, true
			s.apply().does(replace)
			s.holds("one", s.values)

			var theirs Data
			s.resource.Tainted = true
			s.run(flags{between: func() { theirs = s.theirs("one") }}).does(replace).fails("left untouched")
			s.holds("one", theirs)
		}},

		{"an update that meets another object follows create's rules", always, func(s *trial) {
			s.overwrite = new(false)
			s.apply()
			var theirs Data
			s.values = Data{Key: fresh()}
			s.run(flags{between: func() { theirs = s.theirs("one") }}).does(update).fails("Cannot")
			s.holds("one", theirs)
			s.run(flags{}).does(create).fails("left untouched")
			s.holds("one", theirs)
		}},

		{"a sink whose object another state has taken over converges", both(owns, marked), func(s *trial) {
			s.pin = "1"
			s.apply()
			s.other().apply()
			s.keepExisting = true
			s.label = "edited"
			// A refresh may miss a take-over that wrote no value, but not twice.
			s.run(flags{})
			s.apply()
			s.holds("one", s.values)
			s.settled()
		}},

		{"a pinned sink that is pointed at another's value follows create's rules", always, func(s *trial) {
			s.pinGenerated("1")
			s.apply()
			theirs := s.theirs("two")
			s.target = "two"
			if s.Overwrites {
				s.plan(flags{}).succeeds().warns(replacesLiveValue)
			} else {
				s.run(flags{}).fails("left untouched")
			}
			s.keepExisting = true
			s.apply()
			s.holds("two", theirs)
		}},

		{"a sink that is pointed at a value that it will replace warns, even if its own is ignored", always, func(s *trial) {
			if !s.Overwrites {
				s.overwrite = new(true)
			}
			s.apply()
			s.theirs("two")
			s.target = "two"
			s.plan(flags{}).succeeds().warns(replacesLiveValue)
			s.run(flags{Options: providertest.Options{IgnoreChanges: []string{s.Value}}}).succeeds().warns(replacesLiveValue)
			s.holds("two", s.values)
		}},

		{"a replacement under a fixed name never ends with the value gone", both(deletes, marked), func(s *trial) {
			s.apply()
			s.run(replacing(false)).succeeds()
			s.run(replacing(true)).succeeds()
			s.holds("one", s.values)
			kept := s.values
			s.values = Data{Key: fresh()}
			s.run(replacing(true)).fails("left untouched")
			s.holds("one", kept)
			s.overwrite = new(true)
			s.run(replacing(true)).succeeds()
			s.holds("one", s.values)
			s.settled()
		}},

		{"a take-over whose reply is lost still ends with our object destroyed", deletes, func(s *trial) {
			s.apply()
			s.LoseReply()
			s.run(replacing(true))
			s.destroy()
			if left := s.live(); len(left) > 0 {
				s.Errorf("destroy left %v", left)
			}
		}},

		{"a rename without moved ends with the value there", deletes, func(s *trial) {
			s.apply()
			renamed := s.other()
			destroy, create, process := s.plan(flags{destroy: true}).succeeds(), renamed.plan(flags{}).succeeds(), s.process()
			var group sync.WaitGroup
			s.BeforeDelete(func() {
				created := make(chan struct{})
				group.Go(func() { create = renamed.carryOut(s.Context(), create, process); close(created) })
				// A create that waits for this delete, as it should, does not end in the meantime.
				select {
				case <-created:
				case <-time.After(time.Second):
				}
			})
			s.carryOut(s.Context(), destroy, process).succeeds()
			group.Wait()
			create.succeeds()
			s.holds("one", s.values)
			renamed.settled()
		}},
	}
}
