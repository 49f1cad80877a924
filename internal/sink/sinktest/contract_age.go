package sinktest

import (
	"strconv"
	"time"

	"terraform-provider-mayfly/internal/providertest"
)

const (
	day   = 24 * time.Hour
	isDue = "due for rotation"
)

func versioned(t Traits) bool { return t.Versioned }

func (s *trial) number() int64 {
	number, _ := strconv.ParseInt(s.resource.State().Get("number"), 10, 64)
	return number
}

func (s *trial) numberIs(want int64) {
	s.Helper()
	if s.number() != want {
		s.Fatalf("the number went from %d to %d", want, s.number())
	}
}

func (s *trial) numberRose(before int64) {
	s.Helper()
	if s.number() <= before {
		s.Fatalf("the number did not rise: it went from %d to %d", before, s.number())
	}
}

// age makes the value in state as old as given.
func (s *trial) age(by time.Duration) {
	s.resource.Set("changed_at", time.Now().Add(-by).UTC().Format(time.RFC3339))
}

// isAged requires the value to be as old as given, within an hour.
func (s *trial) isAged(want time.Duration) {
	s.Helper()
	changed, err := time.Parse(time.RFC3339, s.resource.State().Get("changed_at"))
	if err != nil || (time.Since(changed)-want).Abs() > time.Hour {
		s.Fatalf("changed_at is %s, want %v ago", s.resource.State().Get("changed_at"), want)
	}
}

// makeDue applies a generated value with rotate_after, and lets it pass that age.
func (s *trial) makeDue() (value Data, number int64) {
	s.Helper()
	s.pinGenerated("1")
	s.rotateAfter = "90d"
	s.apply()
	s.age(91 * day)
	return s.live(), s.number()
}

// ageClauses say when a value rotates by age, and what moves `changed_at` and `number`.
func ageClauses() []clause {
	return []clause{
		{"rotate_after needs a pin and a positive duration", always, func(s *trial) {
			s.rotateAfter = "90d"
			s.plan(flags{}).fails("`rotate_after` needs a pin", s.Pin)
			s.pin = "1"
			for _, s.rotateAfter = range []string{"90", "0d", "-1h", "soon"} {
				s.plan(flags{}).fails("`rotate_after` must be a positive duration")
			}
		}},

		{"a value rotates once it has reached its age, and only then", always, func(s *trial) {
			value, number := s.makeDue()
			s.age(89 * day)
			s.settled()
			s.age(91 * day)
			s.plan(withoutRefresh()).succeeds().does(noOp)
			s.apply().does(update).warns(isDue, "90d")
			s.rotated(value)
			s.numberRose(number)
			s.isAged(0)
			s.settled()
			s.plan(withoutRefresh()).succeeds().does(noOp)
		}},

		{"a new duration acts from the next plan", always, func(s *trial) {
			value, number := s.makeDue()
			for _, s.rotateAfter = range []string{"30d", "", "90d"} {
				s.apply().does(update).isSilent()
				s.holds("one", value)
				s.numberIs(number)
			}
			s.run(flags{atPlan: func(b *block) { b.rotateAfter = providertest.Unknown }}).succeeds().warns(isDue)
			s.rotated(value)
		}},

		{"a saved plan does what it showed, whenever it is applied", func(t Traits) bool { return t.fakeClock }, func(s *trial) {
			value, _ := s.makeDue()
			s.age(89 * day)
			s.label = "edited"
			s.run(flags{between: func() { time.Sleep(2 * day) }}).succeeds().does(update).isSilent()
			s.holds("one", value)
			s.apply().warns(isDue)
			s.rotated(value)
		}},

		{"a due value that equals the live one is not rotated, and stays due", always, func(s *trial) {
			s.pin, s.rotateAfter = "1", "90d"
			s.apply()
			s.age(91 * day)
			number, revision := s.number(), s.revision()
			for range 2 {
				s.apply().does(update).warns(isDue, "equals the live one").says("Nothing was rotated")
			}
			if s.revision() != revision {
				s.Error("the same value was written again")
			}
			s.pin = "2"
			s.apply()
			s.numberIs(number)
			s.isAged(91 * day)
		}},

		{"a rotation that did not land is still due, and one that did is not made twice", marked, func(s *trial) {
			value, _ := s.makeDue()
			if s.Keyed {
				s.run(flags{between: s.DenyReads}).fails("denied")
				s.Heal()
				s.holds("one", value)
			}
			for _, f := range []flags{{between: s.LoseReply}, {killed: true}} {
				s.age(91 * day)
				value, number := s.live(), s.number()
				s.run(f).warns(isDue)
				s.Heal()
				s.rotated(value)
				s.plan(withoutRefresh()).succeeds().does(noOp)
				s.apply().does(noOp).isSilent()
				s.numberRose(number)
				s.isAged(0)
			}
		}},

		{"the number rises with each write of the value, and with nothing else", always, func(s *trial) {
			s.apply()
			for range 2 {
				number := s.number()
				s.values = Data{Key: fresh()}
				s.apply()
				s.numberRose(number)
			}
			s.age(day)
			number := s.number()
			s.label = "edited"
			s.apply()
			s.pin = "1"
			s.apply()
			s.label = "again"
			if o := s.apply(); o.plan.Get("number") == providertest.Unknown {
				s.Error("an update of metadata planned the number as unknown")
			}
			if s.Keyed {
				s.Edit("one", Data{theirKey: fresh()})
			}
			s.apply().does(noOp).isSilent()
			s.numberIs(number)
			s.isAged(day)
		}},

		{"a rotation or a roll-back made elsewhere moves the number and restarts the age", versioned, func(s *trial) {
			original, number := s.makeDue()
			for _, value := range []Data{{Key: fresh()}, original} {
				s.age(91 * day)
				s.Edit("one", value)
				s.apply().does(noOp).isSilent()
				s.numberRose(number)
				s.isAged(0)
				number = s.number()
			}
			s.age(day)
			s.Edit("one", original)
			s.apply().does(noOp).isSilent()
			s.numberIs(number)
			s.isAged(day)
		}},

		{"versions that cannot be compared raise the number once, and leave the age", func(t Traits) bool { return t.Versioned && !t.fakeClock }, func(s *trial) {
			_, number := s.makeDue()
			s.age(day)
			s.Edit("one", Data{Key: fresh()})
			s.DenyReads()
			s.apply().does(noOp).warns("cannot be compared", "denied")
			s.numberIs(number + 1)
			s.isAged(day)
			s.apply().does(noOp).isSilent()
			s.numberIs(number + 1)
		}},

		{"a value that was kept, imported or moved has a date and a number", always, func(s *trial) {
			s.theirs("one")
			s.pin, s.keepExisting = "1", true
			s.apply()
			s.isAged(0)
			s.numberRose(time.Now().Add(-time.Hour).Unix())
			s.eachAdoption(func(moved bool) {
				s.theirs("one")
				s.adopt(moved)
				s.pin = "1"
				s.apply()
				s.isAged(0)
				s.numberRose(time.Now().Add(-time.Hour).Unix())
			})
		}},
	}
}
