package sinktest

// workspaces applies one pinned block with keep_existing in two states. The trial is the holder.
func (s *trial) workspaces() (guest *trial, value Data) {
	s.Helper()
	s.pinGenerated("1")
	s.keepExisting = true
	s.apply()
	guest, value = s.other(), s.live()
	guest.apply().does(create).warnsOnlyOfMark(s.Traits)
	s.holds("one", value)
	return guest, value
}

// guestClauses say that only the holder of a mark deletes, and not what another resource depends on.
func guestClauses() []clause {
	return []clause{
		{"a second workspace's destroy leaves the value to the first", deletes, func(s *trial) {
			guest, value := s.workspaces()
			number := s.number()
			s.settled()
			guest.settled()
			guest.label = "edited"
			guest.apply()
			guest.label, guest.keepExisting = "", false
			guest.apply()
			guest.run(flags{destroy: true}).succeeds().warns("left in place", "guest").says("Left in place")
			s.holds("one", value)

			s.keepExisting = false
			s.apply().isSilent()
			s.numberIs(number)
			s.destroy()
			s.holds("one", s.leftBehind(value))
		}},

		{"the holder's destroy leaves the value to its guest", both(deletes, marked), func(s *trial) {
			guest, value := s.workspaces()
			s.keepExisting, guest.keepExisting = false, false
			s.apply()
			s.run(flags{destroy: true}).succeeds().says("Left in place")
			s.holds("one", value)
			guest.apply().isSilent()
			guest.run(flags{destroy: true}).succeeds().isSilent()
			s.holds("one", s.leftBehind(value))
		}},

		{"a guest that writes a value becomes the holder", both(owns, marked), func(s *trial) {
			guest, value := s.workspaces()
			guest.pin = "2"
			guest.apply()
			guest.rotated(value)
			value = s.live()
			s.destroy()
			s.holds("one", value)
			guest.destroy()
			s.holds("one", nil)
		}},

		{"a guest follows its holder's rotation", both(owns, marked), func(s *trial) {
			guest, _ := s.workspaces()
			number := guest.number()
			s.pin = "2"
			s.apply()
			guest.apply().does(noOp).isSilent()
			guest.numberRose(number)
		}},

		{"a guest's replacement keeps the object, or fails and says why", owns, func(s *trial) {
			guest, value := s.workspaces()
			guest.run(replacing(false)).succeeds()
			guest.run(replacing(true)).succeeds()
			guest.resource.Tainted = true
			guest.apply()
			guest.keepExisting = false
			guest.run(replacing(false)).fails("left untouched", anothersMark, "guest")
			s.holds("one", value)
			s.settled()
		}},

		{"a successor that keeps the value inherits it, even if its predecessor goes in a later run", both(owns, marked), func(s *trial) {
			s.pinGenerated("1")
			s.keepExisting = true
			s.apply()
			value := s.live()
			s.run(replacing(true)).succeeds()
			s.settled()

			// This is a replacement whose run ends between the create and the delete.
			successor := s.other()
			successor.apply()
			s.destroy()
			s.holds("one", value)
			successor.settled()
			successor.destroy()
			s.holds("one", nil)
		}},
	}
}
