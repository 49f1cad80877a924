// Package kinds is the one table of what the subcommands know about resource
// types: which attributes hold secrets, and how each leaves the state.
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
	// When, as attribute=pattern, keeps the row to the objects with such a value.
	When string
	// Secret attributes are findings even without a mark.
	Secret string
	// Public attributes are not findings even with a mark, unless they hold a copy or a secret's shape.
	Public string
	// Carries lists attributes that are not secret in themselves, to give the way out for a secret that is put there.
	Carries string
	Trait   Trait
	// Fix is the way out. Without one, it is "none yet".
	Fix string
	// Move is nil unless migrate can make the change.
	Move *Move
}

// Trait says more about a row's secrets.
type Trait int

const (
	// Source attributes are where a secret is made, so that other places hold its copies.
	Source Trait = iota + 1
	// Doubtful attributes often hold a plain setting.
	Doubtful
	// WriteOnly arguments reach a plan only as constants in its configuration.
	WriteOnly
	// Seed attributes spell a random value that is no secret, unless a secret is made from it.
	Seed
)

// The ways out that several rows share.
const (
	// A generated value may exist nowhere but in the state, and the ephemeral resource makes a new one.
	storeFirst  = "store it first, in a sink; then pin that with keep_existing, and use ephemeral "
	fixPassword = storeFirst + "random_password"
	fixBytes    = storeFirst + "random_bytes"

	fixConstant  = "replace the constant with an ephemeral variable or resource"
	fixBoot      = "store it in a sink, and have the script fetch it when the machine starts"
	fixFile      = "store it in a sink, and have whatever needs the file fetch it from there"
	fixElsewhere = "pass it in as an ephemeral variable, or use the provider's ephemeral resource if it has one"

	newerTLS = " (needs a hashicorp/tls newer than 4.3)"
	newerAWS = " (needs a hashicorp/aws newer than 6.46)"
)

// Table returns every row. For each attribute, the first row that names it decides.
func Table() []Row {
	return slices.Concat(general(), movable(), others())
}

// Covers reports whether the row is about a kind of object, such as "data.aws_ssm_parameter".
func (r Row) Covers(kind string) bool {
	for pattern := range strings.FieldsSeq(r.Kinds) {
		if Match(pattern, kind) {
			return true
		}
	}
	return false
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
