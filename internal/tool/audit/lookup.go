package audit

import (
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/jsontree"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// verdict is what the table says of one attribute.
type verdict struct {
	secret, public bool
	trait          kinds.Trait
	fix            string
}

// lookup answers from the table, and remembers its answers.
type lookup struct {
	table  []kinds.Row
	byKind map[string]*rules
}

// rules are the rows that apply to one kind of object.
type rules struct {
	rows     []kinds.Row
	verdicts map[attributeName]verdict
	// narrowed has the rules without the rows whose When fails, keyed by those conditions.
	narrowed map[string]*rules
}

type attributeName struct {
	parent, name string
	isAttribute  bool
}

func newLookup() *lookup {
	return &lookup{kinds.Table(), map[string]*rules{}}
}

func newRules(rows []kinds.Row, without func(kinds.Row) bool) *rules {
	return &rules{slices.DeleteFunc(slices.Clone(rows), without), map[attributeName]verdict{}, map[string]*rules{}}
}

func (l *lookup) rulesFor(kind string, content jsontree.Value) *rules {
	all := l.byKind[kind]
	if all == nil {
		all = newRules(l.table, func(row kinds.Row) bool {
			return !row.Covers(kind)
		})
		l.byKind[kind] = all
	}
	var failed []string
	for _, row := range all.rows {
		if row.When != "" && !holds(row.When, content) {
			failed = append(failed, row.When)
		}
	}
	key := strings.Join(failed, " ")
	if all.narrowed[key] == nil {
		all.narrowed[key] = newRules(all.rows, func(row kinds.Row) bool { return slices.Contains(failed, row.When) })
	}
	return all.narrowed[key]
}

func holds(condition string, content jsontree.Value) bool {
	path, pattern, _ := strings.Cut(condition, "=")
	for name := range strings.SplitSeq(path, ".") {
		content = unwrap(content.Member(name), nil)
	}
	return kinds.Match(pattern, content.Text)
}

func (r *rules) about(attribute attributeName) verdict {
	found, known := r.verdicts[attribute]
	if known || len(r.rows) == 0 {
		return found
	}
	for _, row := range r.rows {
		public, secret := attribute.in(row.Public), attribute.in(row.Secret)
		if public || secret || attribute.in(row.Carries) {
			found = verdict{secret && !public, public, row.Trait, row.Fix}
			break
		}
	}
	r.verdicts[attribute] = found
	return found
}

func (a attributeName) in(list string) bool {
	for pattern := range strings.FieldsSeq(list) {
		if parent, name, qualified := strings.Cut(pattern, "."); qualified {
			if kinds.Match(parent, a.parent) && kinds.Match(name, a.name) {
				return true
			}
		} else if a.isAttribute && kinds.Match(pattern, a.name) {
			return true
		}
	}
	return false
}
