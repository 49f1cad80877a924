package sinktest

import (
	"fmt"
	"maps"
	"sync"
)

func merged(parts ...Data) Data {
	all := Data{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// keyClauses say which keys of a map are a sink's own.
func keyClauses() []clause {
	return []clause{
		{"a dropped key is removed with a warning, and others' keys stay", keyed, func(s *trial) {
			kept, theirs := s.values, Data{"theirs": fresh()}
			s.values = merged(kept, Data{"dropped": fresh()})
			s.apply()
			s.Edit("one", theirs)
			s.settled()
			s.values = kept
			s.apply().warns(`removes "dropped"`, "release_keys")
			s.holds("one", merged(kept, theirs))
		}},

		{"whoever owns the object gets a key by declaring it", func(t Traits) bool { return t.Keyed && t.Owns }, func(s *trial) {
			s.apply()
			kept, theirs := s.values, Data{"theirs": fresh()}
			s.Edit("one", theirs)
			s.values = merged(kept, theirs)
			s.apply()
			s.values = kept
			s.apply()
			s.holds("one", kept)
		}},

		{"a released key stays, under an unchanged pin too", keyed, func(s *trial) {
			kept := s.values
			s.values, s.pin = merged(kept, Data{"released": fresh()}), "1"
			s.apply()
			all := s.live()
			s.release = []string{"released"}
			s.plan(flags{}).fails("both declared and released")
			s.values = kept
			s.apply().isSilent()
			s.release, s.pin = nil, "2"
			s.apply().isSilent()
			s.holds("one", all)
		}},

		{"other keys under an unchanged pin fail the plan", keyed, func(s *trial) {
			s.pin = "1"
			s.apply()
			s.values = Data{"added": fresh()}
			s.plan(flags{}).fails(`its pin has not: "added", "password"`, s.Pin, "release_keys")
		}},

		{"keep_existing refuses a mixture of present and absent keys", keyed, func(s *trial) {
			theirs := s.theirs("one")
			s.values, s.pin, s.keepExisting = Data{Key: fresh(), "user": fresh()}, "1", true
			s.run(flags{}).fails(`has "password" and lacks "user"`)
			s.holds("one", theirs)
		}},

		{"keep_existing says when it finds nothing to keep, and what is there", keyed, func(s *trial) {
			theirs := Data{"db_password": fresh()}
			s.pinGenerated("1")
			s.keepExisting = true
			s.plan(flags{}).succeeds().isSilent()
			s.Make("one", theirs)
			s.plan(flags{}).succeeds().does(create).warns("nothing to keep", `lacks "password"`, `"db_password"`)
			s.adopt(false)
			s.apply().does(update).warns("nothing to keep", `lacks "password"`, `"db_password"`)
			s.holds("one", merged(theirs, Data{Key: s.live()[Key]}))
		}},

		{"a pinned key that has gone shows in each plan, and is not written again", keyed, func(s *trial) {
			s.values, s.pin = Data{Key: fresh(), "user": fresh()}, "1"
			s.apply()
			number := s.number()
			for _, key := range []string{Key, "user"} {
				s.Drop("one", key)
				left := s.live()
				for range 2 {
					s.apply().does(noOp).warns("pinned key has gone", toJSON(key), "roll back", s.Pin)
				}
				s.holds("one", left)
			}
			s.Edit("one", s.values)
			s.apply().does(noOp).isSilent()
			s.numberIs(number)

			s.Drop("one", Key)
			s.pin = "2"
			s.apply()
			s.holds("one", s.values)
			s.settled()
		}},

		{"a pinned key that went while plans could not read shows in the first one that can", keyed, func(s *trial) {
			s.values, s.pin = Data{Key: fresh(), "user": fresh()}, "1"
			s.apply()
			s.Drop("one", Key)
			s.DenyReads()
			s.apply().does(noOp)
			s.Heal()
			s.apply().does(noOp).warns("pinned key has gone", toJSON(Key))
		}},

		{"a key whose reply was lost is removed once it is dropped", keyed, func(s *trial) {
			s.apply()
			kept := s.values
			s.values = merged(kept, Data{"added": fresh()})
			s.LoseReply()
			s.run(flags{}).ownsUp()
			s.values = kept
			s.apply()
			s.holds("one", kept)
		}},

		{"a replacement that creates first removes a dropped key, and keeps a released one", both(deletesKeys, marked), func(s *trial) {
			released := Data{"released": fresh()}
			s.values, s.overwrite = merged(s.values, released, Data{"dropped": fresh()}), new(true)
			s.apply()
			s.values, s.release = Data{Key: fresh()}, []string{"released"}
			s.run(replacing(true)).succeeds()
			s.holds("one", merged(s.values, released))
		}},

		{"destroy removes its keys or leaves them, and never another's", shares, func(s *trial) {
			theirs := Data{"theirs": fresh()}
			s.Edit("one", theirs)
			s.apply()
			if s.destroy(); s.RemovesKeys {
				s.holds("one", theirs)
			}
			s.pin, s.keepExisting = "1", true
			s.apply()
			s.destroy()
			s.holds("one", merged(s.values, theirs))
		}},

		{"destroy leaves a key that a successor has taken", shares, func(s *trial) {
			s.apply()
			successor := s.other()
			successor.apply()
			s.settled()
			s.destroy()
			s.holds("one", s.values)
			successor.settled()
		}},

		{"an edit that writes no value takes no key back from a successor", shares, func(s *trial) {
			s.pin = "1"
			s.apply()
			successor := s.other()
			successor.values, successor.overwrite = Data{Key: fresh()}, new(true)
			successor.apply()
			s.rotateAfter = "90d"
			s.apply().does(update)
			s.destroy()
			s.holds("one", successor.values)
			successor.destroy()
			s.holds("one", s.leftBehind(successor.values))
		}},

		{"a key that an update adds is refused if another writer has it", shares, func(s *trial) {
			s.apply()
			s.Edit("one", Data{"theirs": fresh()})
			before := s.live()
			s.values = Data{Key: fresh(), "theirs": fresh()}
			s.run(flags{}).fails(`already has "theirs"`, "left untouched")
			s.holds("one", before)
		}},

		{"of two resources with one key, the second is refused even with overwrite", shares, func(s *trial) {
			s.overwrite = new(true)
			second := s.other()
			second.values = Data{Key: fresh()}
			ours, theirs, process := s.plan(flags{}).succeeds(), second.plan(flags{}).succeeds(), s.process()
			s.carryOut(s.Context(), ours, process).succeeds()
			second.carryOut(s.Context(), theirs, process).fails(`declares "password" with another value`)
			s.holds("one", s.values)
		}},

		{"many resources write one object at once", shares, func(s *trial) {
			want, writers, outcomes := Data{}, make([]*trial, 5), make([]outcome, 5)
			for i := range writers {
				writers[i] = s.other()
				writers[i].values = Data{fmt.Sprint("key", i): fresh()}
				maps.Copy(want, writers[i].values)
				outcomes[i] = writers[i].plan(flags{}).succeeds()
			}
			var group sync.WaitGroup
			process := s.process()
			for i, writer := range writers {
				group.Go(func() { outcomes[i] = writer.carryOut(s.Context(), outcomes[i], process) })
			}
			group.Wait()
			for _, o := range outcomes {
				o.succeeds()
			}
			s.holds("one", want)
		}},
	}
}
