package kinds

import (
	"slices"
	"strings"
)

// Rows are the rows about one kind of object. They answer what can be told from a configuration, with no value to look at.
type Rows []Row

// For returns the rows that hold for every object of a kind.
func For(kind string) Rows {
	return slices.DeleteFunc(Table(), func(row Row) bool { return row.When != (Value{}) || !row.Covers(kind) })
}

// IsSecret reports whether an argument, written as block.name where it is nested, takes a secret that stays in state.
func (rows Rows) IsSecret(argument string) bool {
	for _, row := range rows {
		if names(row.Public, argument) || names(row.Secret, argument) {
			return !names(row.Public, argument) && row.Trait != WriteOnly
		}
	}
	return false
}

// Yields returns the way out for a kind that makes or reads a secret whatever its arguments are.
func (rows Rows) Yields() (fix string, yields bool) {
	for _, row := range rows {
		readsOne := strings.HasPrefix(row.Kinds, "data.") && row.Secret != ""
		if row.Trait == Source || readsOne {
			return row.Fix + row.Caveat, true
		}
	}
	return "", false
}

// Fix returns the way out for a secret in an argument, or "".
func (rows Rows) Fix(argument string) string {
	outer, _, _ := strings.Cut(argument, ".")
	for _, row := range rows {
		listed := row.Secret + " " + row.MayHold
		if row.Fix != "" && (names(listed, argument) || names(listed, outer) || strings.Contains(" "+row.Secret, " "+outer+".")) {
			return row.Fix + row.Caveat
		}
	}
	return ""
}

// names reports whether a list has the argument, with or without the blocks that it is in.
func names(list, argument string) bool {
	for pattern := range strings.FieldsSeq(list) {
		if Match(pattern, argument) || Match("*."+pattern, argument) {
			return true
		}
	}
	return false
}
