package audit

import (
	"slices"
	"strconv"
	"strings"

	"terraform-provider-mayfly/internal/tool/kinds"
)

// verdict is what the table says of one attribute.
type verdict struct {
	secret, public bool
	trait          kinds.Trait
	fix, caveat    string
	// These say that an apply leaves the attribute empty: always, or unless the configuration sets it.
	empty, emptyUnlessSet bool
}

// lookup remembers the rules for each kind of object, and for each set of conditions that has held for one.
type lookup map[string]*rules

// rules are the rows that apply to an object.
type rules struct {
	rows     []kinds.Row
	verdicts map[attributeName]verdict
}

type attributeName struct {
	parent, name string
	isAttribute  bool
}

// rulesFor takes a function that returns the text of one of the object's attributes.
func (l lookup) rulesFor(kind string, valueOf func(attribute string) string) *rules {
	if l[kind] == nil {
		l[kind] = newRules(kinds.Table(), func(row kinds.Row) bool { return !row.Covers(kind) })
	}
	has := func(v kinds.Value) bool {
		return valueOf(v.Attribute) != "" && kinds.Match(v.Pattern, valueOf(v.Attribute))
	}
	fails := func(row kinds.Row) bool {
		return row.When.Attribute != "" && !has(row.When) || row.Unless.Attribute != "" && has(row.Unless)
	}
	key := kind
	for i, row := range l[kind].rows {
		if fails(row) {
			key += " " + strconv.Itoa(i)
		}
	}
	if l[key] == nil {
		l[key] = newRules(l[kind].rows, fails)
	}
	return l[key]
}

func newRules(rows []kinds.Row, without func(kinds.Row) bool) *rules {
	return &rules{slices.DeleteFunc(slices.Clone(rows), without), map[attributeName]verdict{}}
}

func (r *rules) about(a attributeName) verdict {
	v, known := r.verdicts[a]
	if known || len(r.rows) == 0 {
		return v
	}
	for _, row := range slices.Backward(r.rows) {
		if public, secret := a.in(row.Public), a.in(row.Secret); public || secret || a.in(row.MayHold) {
			v.secret, v.public, v.trait, v.fix, v.caveat = secret && !public, public, row.Trait, row.Fix, row.Caveat
		}
		v.empty, v.emptyUnlessSet = v.empty || a.in(row.Empty), v.emptyUnlessSet || a.in(row.EmptyUnlessSet)
	}
	r.verdicts[a] = v
	return v
}

func (a attributeName) in(list string) bool {
	for pattern := range strings.FieldsSeq(list) {
		parent, name, isQualified := strings.Cut(pattern, ".")
		if isQualified && kinds.Match(parent, a.parent) && kinds.Match(name, a.name) || a.isAttribute && kinds.Match(pattern, a.name) {
			return true
		}
	}
	return false
}
