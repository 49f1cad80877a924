package sinktest

import "terraform-provider-mayfly/internal/providertest"

func withoutRefresh() flags {
	return flags{Options: providertest.Options{NoRefresh: true}}
}

// interruptedReplacement creates first, and leaves the old object's destroy to a second run.
func interruptedReplacement() flags {
	return flags{Options: providertest.Options{Replace: true, CreateBeforeDestroy: true, StopsBeforeDestroy: true}}
}

// leftBehind is what a target holds once the sink that wrote the content has moved on.
func (s *trial) leftBehind(content Data) Data {
	switch {
	case s.Owns:
		return nil
	case s.RemovesKeys:
		return Data{}
	}
	return content
}

// replacementClauses say that only Terraform replaces, and that the plan shows it.
func replacementClauses() []clause {
	return []clause{
		{"an unknown target that turns out unchanged leaves a pinned value", always, func(s *trial) {
			s.pinGenerated("1")
			s.apply()
			first := s.live()
			s.run(flags{atPlan: unknownTarget}).succeeds().does(update).warns(madeAnew)
			s.holds("one", first)
			s.settled()
		}},

		{"an unknown target that turns out changed is followed in the same apply, unless that deletes a pinned value", always, func(s *trial) {
			s.apply()
			s.prepare("two")
			s.target = "two"
			s.run(flags{atPlan: unknownTarget}).succeeds()
			s.holds("two", s.values)
			s.holds("one", s.leftBehind(s.values))
			s.settled()

			s.pin = "1"
			s.apply()
			s.prepare("three")
			s.target = "three"
			if o := s.run(flags{atPlan: unknownTarget}).does(update).warns(madeAnew); deletes(s.Traits) {
				o.warns("replace_triggered_by").fails("needs a replacement", "left untouched", "Plan again")
				s.holds("two", s.values)
				s.apply().does(replace)
			}
			s.holds("three", s.values)
			s.holds("two", s.leftBehind(s.values))
			s.settled()
		}},

		{"with no refresh, a pinned sink that needs a replacement fails untouched", deletes, func(s *trial) {
			s.pinGenerated("1")
			s.apply()
			s.prepare("two")
			first, second := s.live(), s.Read("two")
			s.target = "two"
			s.run(withoutRefresh()).does(update).warns("cannot show").fails("needs a replacement", "-refresh=false")
			s.holds("one", first)
			s.holds("two", second)
			s.plan(flags{}).succeeds().does(replace)
		}},

		{"a pinned sink whose object goes during the apply is made again, under the same name or another", always, func(s *trial) {
			s.pinGenerated("1")
			s.apply()
			blocks := []block{{target: "one"}, {target: "two", label: "edited"}}
			if s.Owns {
				blocks = append(blocks, block{target: "two", label: "again"})
			}
			for _, next := range blocks {
				old, before, number := s.target, s.live(), s.number()
				s.target, s.label = next.target, next.label
				s.run(flags{atPlan: unknownTarget, between: func() { s.Remove(old); s.prepare(s.target) }}).succeeds().does(update).warns(madeAnew)
				s.rotated(before)
				s.numberRose(number)
				s.settled()
			}
		}},

		{"a pinned or ignored value that is written anew in another place warns", always, func(s *trial) {
			s.apply()
			s.prepare("two")
			s.target = "two"
			s.plan(flags{Options: providertest.Options{IgnoreChanges: []string{s.Value}}}).succeeds().warns(madeAnew)
			s.target, s.pin = "one", "1"
			s.apply()
			s.target = "two"
			s.apply().warns(madeAnew)
		}},

		{"a replacement that stops between its create and its destroy keeps the value, or is refused untouched", always, func(s *trial) {
			for _, change := range []func(){
				func() {},
				func() { s.overwrite = new(true) },
				func() { s.pin, s.keepExisting, s.overwrite = "1", true, nil },
			} {
				change()
				for _, tainted := range []bool{false, true} {
					s.resource.Tainted = false
					s.apply()
					s.resource.Tainted = tainted
					if o := s.run(interruptedReplacement()); s.Unmarked {
						o.fails("Cannot")
					} else {
						o.succeeds().does(replace)
					}
					s.holds("one", s.values)
				}
			}
		}},

		{"a tainted sink that leaves its value follows create's rules", func(t Traits) bool { return !deletes(t) }, func(s *trial) {
			s.pinGenerated("1")
			s.keepExisting = true
			s.apply()
			kept := s.live()
			s.resource.Tainted = true
			s.apply().does(replace)
			s.holds("one", kept)
			s.keepExisting, s.overwrite, s.resource.Tainted = false, new(true), true
			s.apply().does(replace)
			s.rotated(kept)
		}},

		{"a replacement of a pinned sink warns", deletes, func(s *trial) {
			s.pinGenerated("1")
			s.apply()
			s.prepare("two")
			s.target = "two"
			s.apply().does(replace).warns(madeAnew)
			s.resource.Tainted = true
			s.apply().does(replace).warns(madeAnew)
		}},
	}
}
