package migrate

import (
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/kinds"
)

// table looks things up in the audit's table, and remembers the rows of each kind.
type table struct {
	all    []kinds.Row
	byKind map[string][]kinds.Row
}

func newTable() table {
	return table{all: kinds.Table(), byKind: map[string][]kinds.Row{}}
}

func (t table) rows(kind string) []kinds.Row {
	rows, known := t.byKind[kind]
	if !known {
		rows = slices.DeleteFunc(slices.Clone(t.all), func(row kinds.Row) bool { return !row.Covers(kind) })
		t.byKind[kind] = rows
	}
	return rows
}

// move is a row's move, with what the row says beside it.
type move struct {
	*kinds.Move
	secrets []string
	fix     string
}

func (t table) moveOf(kind string) *move {
	for _, row := range t.rows(kind) {
		if row.Move != nil {
			return &move{row.Move, strings.Fields(row.Secret), row.Fix}
		}
	}
	return nil
}

func (m *move) isSecret(attribute string) bool {
	return slices.ContainsFunc(m.secrets, func(pattern string) bool { return kinds.Match(pattern, attribute) })
}

// pair is one name=value of a list in the table.
type pair struct{ name, value string }

// pairs reads a list of name=value.
func pairs(list string) []pair {
	var all []pair
	for field := range strings.FieldsSeq(list) {
		name, value, _ := strings.Cut(field, "=")
		all = append(all, pair{name, value})
	}
	return all
}

// valueOf returns "" if no pair has the name.
func valueOf(all []pair, name string) string {
	for _, p := range all {
		if p.name == name {
			return p.value
		}
	}
	return ""
}

// matchesAny reports whether a name matches one of the patterns in a list that is separated by spaces.
func matchesAny(list, name string) bool {
	for pattern := range strings.FieldsSeq(list) {
		if kinds.Match(pattern, name) {
			return true
		}
	}
	return false
}

// namesPartOf reports whether a list names anything inside a nested block.
func namesPartOf(list, block string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(name string) bool { return strings.HasPrefix(name, block+".") })
}

// decidingRow returns the first row that calls an instance's attribute secret or public.
func (t table) decidingRow(i *instance, attribute string) (row kinds.Row, isSecret bool) {
	for _, row := range t.rows(i.Kind) {
		if name, pattern, conditional := strings.Cut(row.When, "="); conditional && !kinds.Match(pattern, i.text(name)) {
			continue
		}
		if matchesAny(row.Public, attribute) || matchesAny(row.Secret, attribute) {
			return row, !matchesAny(row.Public, attribute)
		}
	}
	return kinds.Row{}, false
}

func (t table) isPublic(i *instance, attribute string) bool {
	row, _ := t.decidingRow(i, attribute)
	return matchesAny(row.Public, attribute)
}

// wayOut returns the table's advice for a secret in an argument.
func (t table) wayOut(kind, argument string) string {
	for _, row := range t.rows(kind) {
		named := matchesAny(row.Secret+" "+row.Carries, argument) || namesPartOf(row.Secret, argument)
		if named && row.Fix != "" {
			return row.Fix
		}
	}
	return "pass the secret's name or ARN, not its value"
}
