// Package kinds is the table of what the audit knows about resource types:
// which attributes hold secrets, and how each leaves the state.
package kinds

import (
	"slices"
	"strings"
)

// Row says what is known about some attributes of some kinds of object.
//
// Its lists are separated by spaces, and * is a wildcard. An attribute is named
// alone, at any depth of blocks, or as parent.name, which also matches a map's key.
type Row struct {
	// Kinds are resource types, with "data." before a data source's.
	Kinds string
	// When and Unless keep the row to the objects that have, or lack, such a value.
	When, Unless Value

	// Secret attributes are findings even without a mark.
	Secret string
	// Public attributes are not findings even with a mark, unless they hold a copy or a secret's shape.
	Public string
	// MayHold lists attributes that are not secret in themselves, to give the way out for a secret that is put there.
	MayHold string
	Trait   Trait
	// Fix is the way out, and Caveat follows it with what else the change does. Without a Fix, it is "none yet".
	Fix, Caveat string

	// A plan shows these as unknown, but the apply leaves them empty: always, or unless the configuration sets them.
	Empty, EmptyUnlessSet string
}

// Value is a pattern for an attribute that is not empty. A dot leads into a map or a single block.
type Value struct{ Attribute, Pattern string }

// Trait says more about a row's secrets.
type Trait int

const (
	// Source attributes are where a secret is made, so that other places hold its copies.
	Source Trait = iota + 1
	// MayBePlain attributes often hold a plain setting.
	MayBePlain
	// WriteOnly arguments reach a plan only as constants in its configuration.
	WriteOnly
	// MayBeAName attributes spell a random value whose uses decide whether it is a name or a secret.
	MayBeAName
)

// Table returns every row. For each attribute, the first row that names it decides.
func Table() []Row {
	return slices.Concat(general(), peers(), aws(), others())
}

// Covers reports whether the row is about a kind of object, such as "data.aws_ssm_parameter".
func (r Row) Covers(kind string) bool {
	return slices.ContainsFunc(strings.Fields(r.Kinds), func(pattern string) bool { return Match(pattern, kind) })
}

// Match matches text against a pattern in which * is any run of characters.
// path.Match would give meaning to the brackets and slashes in addresses.
func Match(pattern, text string) bool {
	piece, pattern, more := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, piece)
	if !more {
		return ok && text == ""
	}
	for ok {
		if piece, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
