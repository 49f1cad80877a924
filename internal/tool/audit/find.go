package audit

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// reason says why a value is a finding.
type reason string

const (
	reasonSensitive reason = "sensitive"
	reasonKnown     reason = "known"
	reasonShape     reason = "shape"
	reasonSuspected reason = "suspected"
	reasonCopy      reason = "copy"
	reasonPlanned   reason = "planned"
	reasonLimit     reason = "limit"
	reasonHash      reason = "hash"
)

// finding is one place that holds a secret.
type finding struct {
	// These are safe to print. The file is empty for a finding in the configuration.
	file, address, attribute string
	reason                   reason
	fix                      string
	// origin is what a copy is a copy of. It is never a copy itself.
	origin *finding
	// written is where the configuration sets the attribute, and block is where its block starts.
	written, block config.Place
	// allowedBy is nil unless the finding is allowed.
	allowedBy *allowLine

	// first is the sighting that made the finding. Nothing in it may be printed.
	first *sighting
	// rank orders the findings by how likely each is to be where its value came from.
	rank int
	// twin is the same place, with the same secret, in a file that was named earlier: a state, say, beside its backup.
	twin *finding
	// isSetting is true if each of its values is one.
	isSetting bool
	// isDigest is true of a copy that is a digest of its origin.
	isDigest bool
}

// finder is one audit, of any number of files.
type finder struct {
	suspects bool
	matcher  *matcher
	// identifiers has the ID, ARN and revision of every resource, with the addresses that have it.
	identifiers map[string][]string
	findings    map[place]*finding
}

// find returns the findings in the objects, in the order of their files and addresses.
func (f *finder) find(objects []object) []*finding {
	sightings := f.findSecrets(objects)
	for _, s := range slices.Concat(sightings, f.findCopies(objects)) {
		// These two reasons are the weakest, so they come last.
		if (s.stopped || s.reason == reasonPlanned) && f.findings[s.place] == nil {
			if s.stopped {
				s.reason = reasonLimit
			}
			f.record(s)
		}
	}
	return f.finish(newMasks(f.matcher, sightings))
}

// findSecrets records what is secret in its own right, and gives the matcher the values to follow. It returns all that it saw.
func (f *finder) findSecrets(objects []object) []*sighting {
	sightings := f.spot(objects)
	secrets := f.secretsAmong(objects, sightings)
	f.matcher, f.findings = newMatcher(len(secrets)), make(map[place]*finding, len(sightings))
	for _, s := range secrets {
		origin := f.record(s)
		for _, p := range s.parts {
			if p.follow && (p.likelihood == certain || f.identifiers[p.text] == nil) {
				f.matcher.add(p.text, origin)
			}
		}
	}
	f.matcher.build()
	return sightings
}

func (f *finder) spot(objects []object) []*sighting {
	var lock sync.Mutex
	f.identifiers = make(map[string][]string, len(objects))
	identify := func(o object, id string) {
		lock.Lock()
		defer lock.Unlock()
		f.identifiers[id] = append(f.identifiers[id], o.Address)
	}
	return sweep(objects, func(object) bool { return true }, func() inspector { return newSpotter(identify) })
}

// secretsAmong returns the sightings that are secret in their own right, likeliest origins first.
func (f *finder) secretsAmong(objects []object, sightings []*sighting) []*sighting {
	var secrets, generated []*sighting
	for _, s := range sightings {
		f.weighSuspicions(s)
		if s.verdict.trait == kinds.MayBeAName {
			generated = append(generated, s)
		} else if s.reason != "" {
			secrets = append(secrets, s)
		}
	}
	secrets = slices.DeleteFunc(sortGenerators(objects, generated, secrets), func(s *sighting) bool { return s.isUnknown })
	for _, s := range secrets {
		s.distance = s.guessDistance()
	}
	// Among equals the shorter value comes first, so a password is the origin of the URL that holds it.
	slices.SortFunc(secrets, func(a, b *sighting) int {
		if order := cmp.Or(a.distance-b.distance, len(a.text)-len(b.text)); order != 0 {
			return order
		}
		return cmp.Or(comparePlaces(a.place, b.place), -cmp.Compare(a.reason, b.reason), cmp.Compare(a.text, b.text))
	})
	return secrets
}

// weighSuspicions drops those that are references, and all of them if none is wanted. A real one is masked even then.
func (f *finder) weighSuspicions(s *sighting) {
	s.parts = slices.DeleteFunc(s.parts, func(p part) bool { return p.isSuspected && f.namesAnother(s, p.text) })
	if s.reason == reasonSuspected && (len(s.parts) == 0 || !f.suspects) {
		s.reason = ""
	}
	for i, p := range s.parts {
		s.parts[i].follow = p.follow && (f.suspects || !p.isSuspected)
	}
}

// namesAnother reports whether a value is the ID of some other resource, and so a reference.
func (f *finder) namesAnother(s *sighting, text string) bool {
	owners := f.identifiers[text]
	return owners != nil && !slices.Contains(owners, s.object.Address)
}

func (f *finder) record(s *sighting) *finding {
	found := f.findings[s.place]
	if found == nil {
		found = &finding{reason: s.reason, first: s, rank: len(f.findings), isSetting: true}
		f.findings[s.place] = found
	}
	found.isSetting = found.isSetting && s.isSetting
	return found
}

// findCopies records each place that holds a followed value, and returns those and the ones where the search stopped.
func (f *finder) findCopies(objects []object) []*sighting {
	if len(f.matcher.origins) == 0 {
		return nil
	}
	copies := sweep(objects, f.matcher.mayBeIn, func() inspector {
		search := remembering(f.matcher.search)
		return func(o object, l leaf) *sighting {
			m := search(l.text)
			if m.origin == nil && !m.stopped || l.isReference {
				return nil
			}
			s := sight(o, l, reasonCopy)
			s.match, s.stopped = m, m.stopped
			return s
		}
	})
	// Sorted, so that a place with two values is reported in the same way each time.
	slices.SortFunc(copies, func(a, b *sighting) int { return cmp.Compare(a.text, b.text) })
	for _, s := range copies {
		if s.match.origin == nil {
			continue
		}
		if f.findings[s.place] == nil {
			f.record(s)
		}
		f.findings[s.place].link(s)
	}
	return copies
}

// link makes a finding a copy, if what it holds came from one that ranks before it.
func (f *finding) link(s *sighting) {
	origin := s.match.origin
	from := origin.first.place
	from.file = s.place.file
	switch {
	case origin.rank >= f.rank || f.origin != nil && f.origin.rank <= origin.rank:
	case from.instance() == s.place.instance() && f.first.makesSecret() && origin.first.makesSecret() && from != s.place:
		// These are two forms of one secret, and neither is a copy of the other.
	case from == s.place && f.first != s:
		f.twin = origin
	default:
		f.reason, f.origin, f.isDigest = reasonCopy, origin, s.match.isDigest
	}
}

func (f *finder) finish(masks *Masks) []*finding {
	all := slices.SortedFunc(maps.Values(f.findings), func(a, b *finding) int { return a.rank - b.rank })
	// An origin ranks before its copies, so its own origin is settled by the time that they ask.
	for _, found := range all {
		if found.twin != nil && found.twin.origin != nil && found.origin == nil {
			found.reason, found.origin = reasonCopy, found.twin.origin
		}
		if found.origin != nil {
			found.origin = f.inSameFile(cmp.Or(found.origin.origin, found.origin), found)
		}
		found.address, found.attribute = masks.Address(found.first.place.address), masks.path(found.first)
		found.fix = found.wayOut(nil)
	}
	slices.SortFunc(all, func(a, b *finding) int { return comparePlaces(a.first.place, b.first.place) })
	return all
}

// inSameFile returns an origin's twin in the file of one of its copies, if it has one there.
func (f *finder) inSameFile(origin, copied *finding) *finding {
	local := origin.first.place
	local.file = copied.first.place.file
	if twin := f.findings[local]; twin != nil && twin.twin == origin && twin.origin == nil {
		return twin
	}
	return origin
}

func comparePlaces(a, b place) int {
	if order := cmp.Or(a.file-b.file, cmp.Compare(a.address, b.address)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.deposed, b.deposed), cmp.Compare(a.attribute, b.attribute))
}
