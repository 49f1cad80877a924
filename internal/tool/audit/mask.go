package audit

import (
	"strconv"
	"strings"
	"unicode"
)

// mask stands for a key or a name that holds a secret.
const mask = "(secret)"

// formatPath writes a path as HCL would, with a mask for each step that hides says to hide.
func formatPath(path []step, hides func(i int) bool) string {
	var text strings.Builder
	for i, s := range path {
		switch {
		case s.isIndex:
			text.WriteString("[" + s.name + "]")
		case hides != nil && hides(i):
			text.WriteString("[" + mask + "]")
		case !patterns().plainName.MatchString(s.name):
			text.WriteString("[" + strconv.Quote(s.name) + "]")
		case i > 0:
			text.WriteString("." + s.name)
		default:
			text.WriteString(s.name)
		}
	}
	return text.String()
}

func (f *finder) holdsSecret(name string) bool {
	return f.matcher.search(name).origin != nil || len(shapesIn(name)) > 0
}

func (f *finder) maskPath(s sighting) string {
	// The keys of a secret map may be secrets that appear nowhere else.
	inSecret := s.isMarked() || s.verdict.secret
	return formatPath(s.path, func(i int) bool {
		name := s.path[i].name
		return f.holdsSecret(name) || i > 0 && (f.hidden[name] || inSecret && looksRandom(name))
	})
}

func (f *finder) maskAddress(address string) string {
	var text strings.Builder
	addNames := func(names string) {
		for name := range strings.SplitAfterSeq(names, ".") {
			if f.holdsSecret(name) || strings.ContainsFunc(name, unicode.IsControl) {
				name = mask + name[len(strings.TrimRight(name, ".[")):]
			}
			text.WriteString(name)
		}
	}
	done := 0
	for _, span := range patterns().quoted.FindAllStringIndex(address, -1) {
		addNames(address[done:span[0]])
		quoted := address[span[0]:span[1]]
		if key := unquoteKey(quoted); f.hidden[key] || f.holdsSecret(key) || strings.ContainsFunc(quoted, unicode.IsControl) {
			quoted = mask
		}
		text.WriteString(quoted)
		done = span[1]
	}
	addNames(address[done:])
	return text.String()
}
