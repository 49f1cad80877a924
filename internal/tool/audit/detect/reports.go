package detect

import (
	"slices"
	"strings"
)

// Reports says whether the audit would report a member of a secret, by its name or by its
// value, or whether it is a password's hash. The provider asks before it keeps a member in state.
func Reports(key, value string) bool {
	var s Scanner
	for _, text := range []string{key, value} {
		if result := s.Scan(text); len(result.Clues) > 0 || result.Stopped {
			return true
		}
	}
	name := s.name(key)
	if _, isSecret := s.Judge(Label{Name: key}, value); isSecret || name.hint >= tokenHint || hashPattern().MatchString(value) {
		return true
	}
	// The audit follows a generated part of a secret, unless its name says what else it is.
	value = strings.TrimSpace(value)
	return !name.isAbout && LooksGenerated(value) && !IsPublic(value)
}

// IsSetting says whether a member of a secret is plainly none itself, as a user's name or a host is.
// It is stricter than Reports, since a weak password under a neutral name shows no sign of being one.
func IsSetting(key, value string) bool {
	lastWord := strings.ToLower(key[strings.LastIndexAny(key, "_.-")+1:])
	settings := []string{"user", "username", "name", "dbname", "database", "db", "host", "hostname", "port", "engine", "region", "id", "type"}
	return !Reports(key, value) && (slices.Contains(settings, lastWord) || IsPublic(value))
}
