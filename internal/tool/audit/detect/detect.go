// Package detect recognises a secret that nobody marked, by its shape or by the
// name that it stands under. It knows about text, and nothing about Terraform.
//
// A shape, such as a vendor's token format, is proof enough by itself. A name
// only raises a suspicion, which the value must bear out: the vaguer the name,
// the more random the value has to look.
package detect

import (
	"html"
	"strings"

	"terraform-provider-mayfly/internal/tool/jsontree"
)

// Clue is a secret that was recognised.
type Clue struct {
	// Text is empty for a secret that has no part by which to know its copies.
	Text string
	// Shape is false for a secret that is only suspected.
	Shape bool
}

// Result is what a text gave away.
type Result struct {
	Clues []Clue
	// Stopped is true if part of the text lay beyond a limit, and was not searched.
	Stopped bool
}

// Scanner remembers the names that it has met. Its zero value is ready for use by one goroutine.
type Scanner struct {
	names map[string]*name
}

// shortestClue is the length of the shortest text that could give a secret away, such as "pw=abcd".
const shortestClue = 7

// scan is one call of Scan.
type scan struct {
	*Scanner
	decoder
	clues []Clue
}

// Scan returns the secrets in a text, and in all that is encoded in it.
func (s *Scanner) Scan(text string) Result {
	one := scan{Scanner: s, decoder: newDecoder(text, 2*ShortestCopy)}
	// Now and then, a stretch of a public key has the form of a token.
	if one.text(text, 0); len(one.clues) > 0 && publicKeysPattern().MatchString(text) {
		return Result{}
	}
	return Result{one.clues, one.stopped}
}

func (s *scan) text(text string, layer int) {
	if len(text) < shortestClue || s.isTooDeep(layer) {
		return
	}
	text = strings.ReplaceAll(text, " \\\n", " ") // A command may go on over several lines.
	// Escapes would be read as part of a value, so only the text without them is searched.
	if hasStringEscapes(text) {
		if s.json(text, layer, false) {
			return
		}
		if plain := Unescaped(text); len(plain) < len(text) {
			s.text(plain, layer+1)
			return
		}
	}
	if telling := s.shapes(text); telling != nil && !s.json(text, layer, true) {
		pairsInText(text, telling, s.tells, s.assignment)
		s.nearby(text, telling)
	}
	plain := unescapeStructure(text, "%3A", "%3D", unescapeURL)
	if plain = unescapeStructure(plain, "&quot;", "&lt;", html.UnescapeString); len(plain) < len(text) {
		s.text(plain, layer+1)
		return
	}
	s.base64(text, func(decoded string) { s.text(decoded, layer+1) })
}

// unescapeStructure undoes an escaping only where it hides punctuation, since "%DB_PASS%" is no escape.
func unescapeStructure(text, sign, otherSign string, unescape func(string) string) string {
	if strings.IndexByte(text, sign[0]) >= 0 && (strings.Contains(text, sign) || strings.Contains(text, otherSign)) {
		return unescape(text)
	}
	return text
}

// json searches each string of a JSON document, and reports whether text is one. If the
// document is also searched as a whole, only a string that may hold an assignment is searched again.
func (s *scan) json(text string, layer int, isSearchedWhole bool) bool {
	return eachInJSON(text, func(label Label, item jsontree.Value) {
		if item.Kind == jsontree.String {
			s.add(s.Judge(label, item.Text))
		}
		if !isSearchedWhole {
			s.text(item.Key, layer+1)
		}
		if !isSearchedWhole || has(item.Text, &Class{1<<' ' | 1<<'=' | 1<<'>'}) {
			s.text(item.Text, layer+1)
		}
	})
}

func (s *scan) assignment(label Label, value string, inConnectionString func() bool) {
	clue, isSecret := s.Judge(label, value)
	clue.Shape = clue.Shape || isSecret && inConnectionString()
	s.add(clue, isSecret)
}

func (s *scan) add(clue Clue, isSecret bool) {
	if isSecret {
		s.clues = append(s.clues, clue)
	}
}

// Pairs visits each named value of a text in JSON, YAML, .env, properties, XML or a shell's syntax.
func Pairs(text string, visit func(label Label, value string)) {
	isJSON := eachInJSON(text, func(label Label, item jsontree.Value) {
		if item.Kind == jsontree.String || item.Kind == jsontree.Number {
			visit(label, item.Text)
		}
	})
	if !isJSON && strings.ContainsAny(text, "=:>") {
		isSure := func(l Label) bool { return !l.Loose }
		pairsInText(text, nil, isSure, func(l Label, value string, _ func() bool) { visit(l, value) })
	}
}
