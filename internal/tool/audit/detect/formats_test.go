package detect

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

// example writes a text that an expression matches, with each character of a class chosen by pick.
func example(re *syntax.Regexp, pick func(choices []rune) rune) string {
	var text strings.Builder
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		var choices []rune
		for bounds := range slices.Chunk(re.Rune, 2) {
			for c := max(bounds[0], ' '); c <= min(bounds[1], '~'); c++ {
				choices = append(choices, c)
			}
		}
		return string(pick(choices))
	case syntax.OpRepeat:
		for range re.Min {
			text.WriteString(example(re.Sub[0], pick))
		}
	case syntax.OpPlus, syntax.OpAlternate:
		return example(re.Sub[0], pick)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			text.WriteString(example(sub, pick))
		}
	default:
	}
	return text.String()
}

func TestEveryPrefixedTokenIsFoundAndItsPlaceholderIsNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // A test must repeat.
	anyOf := func(choices []rune) rune { return choices[random.IntN(len(choices))] }
	filler := func(choices []rune) rune {
		return choices[max(slices.Index(choices, 'x'), slices.Index(choices, '0'), 0)]
	}
	for _, f := range prefixed() {
		rest, err := syntax.Parse(f.pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		for prefix := range strings.SplitSeq(f.signs, "|") {
			isFound := func(pick func([]rune) rune) bool {
				return slices.ContainsFunc(new(Scanner).Scan("see "+prefix+example(rest, pick)).Clues, func(c Clue) bool { return c.Shape })
			}
			if token, placeholder := isFound(anyOf), isFound(filler); !token || placeholder {
				t.Errorf("%s, %s: a token is found: %t, and a placeholder: %t", f.name, prefix, token, placeholder)
			}
		}
	}
}

// They are compiled only when a text has their sign, so a mistake would otherwise show on some user's state.
func TestEveryOtherPatternCompiles(t *testing.T) {
	for _, f := range slices.Concat(embedded(), logins(), commands(), giveaways()) {
		if _, err := regexp.Compile(f.pattern); err != nil {
			t.Errorf("%s: %v", f.name, err)
		}
	}
}
