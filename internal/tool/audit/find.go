package audit

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// reason says why a value is a finding.
type reason string

const (
	reasonSensitive reason = "sensitive"
	reasonKnown     reason = "known"
	reasonShape     reason = "shape"
	reasonCopy      reason = "copy"
)

// finding is one place that holds a secret. It holds no value, and its address
// and attribute are safe to print.
type finding struct {
	address, attribute string
	deposed            string
	reason             reason
	// origin is what a copy is a copy of. It is never a copy itself.
	origin  *finding
	fix     string
	allowed bool

	// rank orders the findings by how likely each is to be where its value came from.
	rank int
}

// place identifies a finding. It may hold a secret, as an instance key or a map key.
type place struct{ address, deposed, attribute string }

// sighting is one value at a place. A plan can have an old and a new one.
type sighting struct {
	leaf
	object *statefile.Object
	place  place
	reason reason
	shapes []string
	match  match
}

func sight(o *statefile.Object, l leaf, why reason) sighting {
	l.path = slices.Clone(l.path)
	return sighting{leaf: l, object: o, place: place{o.Address, o.Deposed, formatPath(l.path, nil)}, reason: why}
}

// finder is the audit of one document.
type finder struct {
	matcher     *matcher
	identifiers map[string]bool
	// hidden has the values that are not worth following, but must not be printed.
	hidden map[string]bool

	findings map[place]*finding
	first    map[*finding]sighting
}

// find returns the findings in a document's objects, in the order of their addresses.
func find(objects []*statefile.Object) []*finding {
	f := &finder{newMatcher(), map[string]bool{}, map[string]bool{}, map[place]*finding{}, map[*finding]sighting{}}
	secrets := f.findSecrets(objects)
	for _, s := range secrets {
		f.follow(s, f.record(s))
	}
	f.matcher.build()
	for _, s := range secrets {
		f.link(s, f.matcher.search(s.text))
	}
	f.findCopies(objects)
	return f.finish()
}

// findSecrets returns what is secret by its mark, the table or its shape, likeliest origins first.
func (f *finder) findSecrets(objects []*statefile.Object) []sighting {
	var identifiers sync.Mutex
	secrets := sweep(objects, shapesIn, func(o *statefile.Object, l leaf, shapes []string) (s sighting, isSecret bool) {
		why := declaredReason(l)
		if why == "" && len(shapes) > 0 {
			why = reasonShape
		}
		if why != "" {
			s = sight(o, l, why)
			s.shapes = shapes
		} else if isIdentifier(o, l) {
			identifiers.Lock()
			defer identifiers.Unlock()
			f.identifiers[l.text] = true
		}
		return s, why != ""
	})
	// Among equals the shorter value comes first, so a password is the origin of the URL that holds it.
	slices.SortFunc(secrets, func(a, b sighting) int {
		return cmp.Or(a.distance()-b.distance(), len(a.text)-len(b.text), comparePlaces(a.place, b.place), -cmp.Compare(a.reason, b.reason))
	})
	return secrets
}

// isIdentifier leaves out the random provider, whose IDs are the values that it makes.
func isIdentifier(o *statefile.Object, l leaf) bool {
	return len(l.path) == 1 && (l.path[0].name == "id" || l.path[0].name == "arn") && !strings.HasPrefix(o.Kind, "random_")
}

// declaredReason returns the reason that a mark or the table gives, or "" if neither gives one.
func declaredReason(l leaf) reason {
	switch {
	case l.verdict.public:
		return ""
	case l.isMarked():
		return reasonSensitive
	case !l.verdict.secret || !l.isString:
		return ""
	case l.verdict.trait == kinds.WriteOnly:
		// These arguments take settings as well as secrets.
		if how := likelihoodOf(l); isPublic(l.text) || how == unlikely || how == possible && !looksRandom(l.text) {
			return ""
		}
	}
	return reasonKnown
}

// distance is how far downstream of a secret's source this kind of place tends to be.
func (s sighting) distance() int {
	switch {
	case s.verdict.trait == kinds.Source && s.object.Deposed == "":
		return 0
	case s.reason == reasonShape:
		return 5
	case s.object.Kind == statefile.KindVariable:
		return 1
	case strings.HasPrefix(s.object.Kind, "data."):
		return 2
	case s.verdict.secret:
		return 3
	}
	return 4
}

func likelihoodOf(l leaf) likelihood {
	switch {
	case l.verdict.trait == kinds.Source && l.isAttribute:
		return certain
	case l.verdict.trait == kinds.Doubtful || !l.isAttribute:
		return possible.byName(l.label)
	}
	return likely.byName(l.label)
}

func (f *finder) record(s sighting) *finding {
	found := f.findings[s.place]
	if found == nil {
		found = &finding{deposed: s.place.deposed, reason: s.reason, fix: wayOut(s), rank: len(f.findings)}
		f.findings[s.place], f.first[found] = found, s
	}
	return found
}

func (f *finder) follow(s sighting, origin *finding) {
	values := follower{
		identifiers: f.identifiers,
		follow:      func(text string) { f.matcher.add(text, origin) },
		hide:        func(text string) { f.hidden[text] = true },
	}
	for _, shape := range s.shapes {
		values.add(shape, certain, unlikely, maxLayers)
	}
	if s.reason == reasonShape {
		return
	}
	// One secret marks the whole document that it is put in. There, only a part's name can make it likely.
	parts := unlikely
	if s.verdict.secret || s.object.Layout == statefile.SingleValue {
		parts = possible
	}
	values.add(s.text, likelihoodOf(s.leaf), parts, 0)
}

// link makes a finding a copy, if what it holds came from one that ranks before it.
func (f *finder) link(s sighting, m match) {
	found := f.findings[s.place]
	if m.origin == nil || m.origin.rank >= found.rank || found.origin != nil && found.origin.rank <= m.origin.rank {
		return
	}
	found.reason, found.origin = reasonCopy, m.origin
	if m.isDigest && s.object.Deposed == "" {
		found.fix = fixDigest
	}
}

func (f *finder) findCopies(objects []*statefile.Object) {
	if len(f.matcher.origins) == 0 {
		return
	}
	copies := sweep(objects, f.matcher.search, func(o *statefile.Object, l leaf, m match) (s sighting, isCopy bool) {
		if isCopy = m.origin != nil && declaredReason(l) == ""; isCopy {
			s = sight(o, l, reasonCopy)
			s.match = m
		}
		return s, isCopy
	})
	// Sorted, so that a place with two values is reported in the same way each time.
	slices.SortFunc(copies, func(a, b sighting) int { return cmp.Compare(a.text, b.text) })
	for _, s := range copies {
		f.record(s)
		f.link(s, s.match)
	}
}

func (f *finder) finish() []*finding {
	var all []*finding
	for found, s := range f.first {
		for found.origin != nil && found.origin.origin != nil {
			found.origin = found.origin.origin
		}
		found.address, found.attribute = f.maskAddress(s.place.address), f.maskPath(s)
		all = append(all, found)
	}
	slices.SortFunc(all, func(a, b *finding) int { return comparePlaces(f.first[a].place, f.first[b].place) })
	return all
}

func comparePlaces(a, b place) int {
	return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.deposed, b.deposed), cmp.Compare(a.attribute, b.attribute))
}

func wayOut(s sighting) string {
	switch {
	case s.object.Deposed != "":
		return fixDeposed
	case s.verdict.fix != "":
		return s.verdict.fix
	case s.path[0].name == "(key)":
		return fixInstanceKey
	case s.reason == reasonCopy && !strings.HasPrefix(s.path[0].name, "("):
		return fixReference
	}
	return fixNone
}

// The ways out that no row of the table has.
const (
	fixNone        = "none yet"
	fixReference   = "none yet: pass the secret's name or ARN, not its value"
	fixDigest      = "replace the digest with a sink's revision, or data mayfly_revision"
	fixDeposed     = "apply, to destroy this deposed object"
	fixInstanceKey = "key the instances by a name, not by a secret"
)
