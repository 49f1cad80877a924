package audit

import (
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// sighting is one value at a place. A plan can have an old and a new one.
type sighting struct {
	leaf
	object object
	place  place
	// reason is empty for a value that is no finding by itself: a generated name, or one that was not searched to its end.
	reason reason
	// stopped is true if the search of the value ended at a limit.
	stopped bool

	// The first sweep sets these.
	parts []part
	// distance is how far downstream of a secret's source its kind of place tends to be.
	distance int
	// isSetting is true of a value that is a finding only because of what it stands in, such as LOG_LEVEL in a Secret.
	isSetting bool

	// The second sweep sets this.
	match match
}

func sight(o object, l leaf, why reason) *sighting {
	l.path = slices.Clone(l.path)
	return &sighting{leaf: l, object: o, place: place{o.file, o.Address, o.Deposed, formatPath(l.path, nil)}, reason: why}
}

// spotter is one core's part of the first sweep, which finds what is secret in its own right.
type spotter struct {
	scanner *detect.Scanner
	scan    func(string) detect.Result
	// identify takes the ID of an object.
	identify func(o object, id string)
}

func newSpotter(identify func(object, string)) inspector {
	scanner := &detect.Scanner{}
	return spotter{scanner, remembering(scanner.Scan), identify}.inspect
}

func (sp spotter) inspect(o object, l leaf) *sighting {
	switch {
	case l.isReference:
		return nil
	case l.isCarried:
		return sight(o, l, reasonKnown)
	case l.isUnknown && l.verdict.trait == kinds.MayBeAName:
		return sight(o, l, "")
	case l.isUnknown && l.willHoldSecret(o):
		return sight(o, l, reasonPlanned)
	case l.isUnknown:
		return nil
	}
	result := sp.scan(l.text)
	clues := result.Clues
	if l.verdict.public {
		clues = slices.DeleteFunc(slices.Clone(clues), func(c detect.Clue) bool { return !c.Shape })
	} else if clue, isSecret := sp.scanner.Judge(l.label, l.text); isSecret && l.isString {
		clues = append(slices.Clip(clues), clue)
	}

	why := sp.declaredReason(&l)
	isDeclared := why != ""
	switch {
	case isDeclared:
	case slices.ContainsFunc(clues, func(c detect.Clue) bool { return c.Shape }):
		why = reasonShape
	case len(clues) > 0:
		why = reasonSuspected
	case isIdentifier(o, &l):
		sp.identify(o, strings.Clone(l.text)) // The text is part of its whole object, which is not to be kept.
	}
	if why == "" && !result.Stopped && l.verdict.trait != kinds.MayBeAName {
		return nil
	}
	s := sight(o, l, why)
	s.stopped = result.Stopped
	splitter := splitter{scanner: sp.scanner}
	splitter.addClues(clues)
	if isDeclared {
		splitter.addDeclared(s)
		s.isSetting = len(clues) == 0 && sp.isSetting(&l) && !slices.ContainsFunc(splitter.parts, func(p part) bool { return p.follow })
	}
	s.parts = splitter.parts
	return s
}

// willHoldSecret is for a value that a plan does not know.
func (l *leaf) willHoldSecret(o object) bool {
	v := l.verdict
	isKept := v.trait != kinds.WriteOnly && !strings.HasPrefix(o.Kind, "ephemeral.")
	staysEmpty := v.empty || v.emptyUnlessSet && !isConfigured(o.Object, l.names())
	return isKept && !staysEmpty && !v.public && (v.secret || l.marks.All() || l.marks.Partial())
}

// isIdentifier reports whether a value names its resource, or a version of it.
func isIdentifier(o object, l *leaf) bool {
	// The random provider's IDs are the values that it makes.
	if len(l.path) > 1 || strings.HasPrefix(o.Kind, "random_") {
		return false
	}
	name := l.path[0].name
	return slices.Contains([]string{"id", "arn", "revision", "version_id"}, name) || name == "name" && strings.Contains(o.Kind, "secret")
}

// declaredReason returns the reason that a mark or the table gives, or "" if neither gives one.
func (sp spotter) declaredReason(l *leaf) reason {
	switch {
	case l.verdict.public:
		return ""
	case l.marks.All():
		return reasonSensitive
	case !l.verdict.secret || !l.isString:
		return ""
	case l.verdict.trait == kinds.WriteOnly:
		// These arguments take settings as well as secrets.
		how := likelihoodOf(l, sp.scanner)
		if detect.IsPublic(l.text) || how == unlikely || how == possible && !detect.LooksRandom(l.text) {
			return ""
		}
	}
	return reasonKnown
}

// isSetting goes by the name, for a value that does not look generated.
func (sp spotter) isSetting(l *leaf) bool {
	switch role := sp.scanner.RoleOf(l.label.Name); {
	case l.makesSecret() || role == detect.Secret:
		return false
	case role <= detect.Setting:
		return true
	}
	return likelihoodOf(l, sp.scanner) <= possible || detect.IsPublic(strings.TrimSpace(l.text))
}

// makesSecret reports whether a value is one form of a secret that its own resource generates.
func (l *leaf) makesSecret() bool {
	return l.verdict.trait == kinds.Source || l.verdict.trait == kinds.MayBeAName
}

func (s *sighting) guessDistance() int {
	switch {
	case s.isCarried, s.makesSecret() && s.object.Deposed == "" && s.path[0].name != "id":
		return 0
	case s.reason == reasonShape:
		return 5
	case s.reason == reasonSuspected && len(s.path) == 1 && s.object.Layout != statefile.SingleValue:
		return 6
	case s.reason == reasonSuspected:
		return 7
	case s.object.Kind == statefile.KindVariable, s.makesSecret() && s.object.Deposed == "":
		return 1
	case strings.HasPrefix(s.object.Kind, "data."):
		return 2
	case s.verdict.secret:
		return 3
	}
	return 4
}
