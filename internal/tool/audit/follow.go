package audit

import (
	"strings"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// A finding holds more than secrets: a JSON secret has a host and a port beside
// its password. This file chooses what to follow, which means to search for
// everywhere else.

// likelihood is how likely a value is to be secret, before its own text is considered.
type likelihood int

const (
	unlikely likelihood = iota // never followed
	possible                   // followed if it looks random
	likely                     // followed unless it is common, or names a resource
	certain                    // followed unless it is common
)

// as adjusts a likelihood by what a value is called.
func (l likelihood) as(role detect.Role) likelihood {
	switch role {
	case detect.Identifier:
		return unlikely
	case detect.Setting:
		return max(min(l, likely)-1, unlikely)
	case detect.Key:
		return max(l, likely)
	case detect.Secret:
		return certain
	default:
		return l
	}
}

func likelihoodOf(l *leaf, names *detect.Scanner) likelihood {
	switch {
	case l.makesSecret() && l.isAttribute():
		return certain
	case l.verdict.trait == kinds.MayBePlain || !l.isAttribute():
		return possible.as(names.RoleOf(l.label.Name))
	}
	return likely.as(names.RoleOf(l.label.Name))
}

// part is a finding's value, or a value inside that. None may be printed.
type part struct {
	text       string
	likelihood likelihood
	// follow is false for a part that is too weak to search for.
	follow bool
	// isDocument is true of a part that has parts of its own.
	isDocument bool
	// isSuspected is true of a part that only its name gave away.
	isSuspected bool
}

// splitter collects the parts of one value.
type splitter struct {
	scanner *detect.Scanner
	parts   []part
}

// deepestPart bounds documents inside documents. The outer ones are followed whole in any case.
const deepestPart = 4

func (sp *splitter) addClues(clues []detect.Clue) {
	for _, clue := range clues {
		if clue.Text != "" {
			sp.parts = append(sp.parts, part{
				text: clue.Text, likelihood: certain, follow: isWorthFollowing(clue.Text, certain), isSuspected: !clue.Shape,
			})
		}
	}
}

// addDeclared takes a value that is secret by its mark or by the table.
func (sp *splitter) addDeclared(s *sighting) {
	// One secret marks the whole document that it is put in. There, only a part's name can make it likely.
	inside := unlikely
	if s.verdict.secret || s.object.Layout == statefile.SingleValue {
		inside = possible
	}
	sp.add(s.text, likelihoodOf(&s.leaf, sp.scanner), inside, 0)
}

// add takes a value and its parts, and reports whether the value is to be followed.
// Each part starts with the likelihood inside, which its name then adjusts.
func (sp *splitter) add(text string, whole, inside likelihood, depth int) (follow bool) {
	trimmed := strings.TrimSpace(text)
	if whole == unlikely && depth > 0 && len(trimmed) < 16 {
		return false
	}
	if detect.IsPublic(trimmed) {
		if whole >= likely {
			sp.parts = append(sp.parts, part{text: text, likelihood: possible}) // A password can look like a host.
		}
		return false
	}
	before := len(sp.parts)
	follow = isWorthFollowing(trimmed, whole)
	switch decoded := detect.DecodeText(trimmed); {
	case depth >= deepestPart:
	case decoded != "":
		// Base64 makes anything look random, so it is judged by what it encodes.
		follow = sp.add(decoded, whole, inside, depth+1)
	default:
		detect.Pairs(trimmed, func(label detect.Label, value string) {
			// Whatever holds a secret is one too, and its digest may be somewhere.
			follow = sp.add(value, inside.as(sp.scanner.RoleOf(label.Name)), inside, depth+1) || follow
		})
	}
	if follow || whole >= possible || depth == 0 {
		isDocument := len(sp.parts) > before || strings.ContainsAny(trimmed, " \n") || strings.Contains(trimmed, "://")
		sp.parts = append(sp.parts, part{text: text, likelihood: whole, follow: follow, isDocument: isDocument})
	}
	return follow
}

func isWorthFollowing(text string, l likelihood) bool {
	switch {
	case l == unlikely || len(text) < detect.ShortestCopy:
		return false
	case detect.LooksRandom(text):
		return true
	case len(text) < 8:
		return l == certain && strings.ContainsAny(text, "0123456789") && !detect.IsCommon(text)
	}
	return l >= likely && !detect.IsCommon(text)
}
