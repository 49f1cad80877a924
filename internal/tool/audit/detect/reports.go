package detect

import "strings"

// Reports says whether the audit would report a member of a secret, by its name or by its
// value. The provider asks before it keeps a member in state as a plain value.
func Reports(key, value string) bool {
	var s Scanner
	for _, text := range []string{key, value} {
		if result := s.Scan(text); len(result.Clues) > 0 || result.Stopped {
			return true
		}
	}
	name := s.name(key)
	if _, isSecret := s.Judge(Label{Name: key}, value); isSecret || name.hint >= tokenHint {
		return true
	}
	// The audit follows a generated part of a secret, unless its name says what else it is.
	value = strings.TrimSpace(value)
	return !name.isAbout && LooksGenerated(value) && !IsPublic(value)
}
