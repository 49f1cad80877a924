package audit

import (
	"slices"
	"strings"
	"unicode"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/audit/literal"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// mask stands for a key or a name that holds a secret.
const mask = "(secret)"

// Masks make addresses and attributes safe to print. They hide a key that
// holds any reported value, even one that is too weak to be followed.
type Masks struct {
	// holdsSecret reports whether a text would be a finding.
	holdsSecret func(string) bool

	// isSecret has each value in lower case. It is false for one that may be a plain setting.
	isSecret map[string]bool
	// long has those values that set searches for. The shorter ones are looked up.
	long []string
	set  *literal.Set
}

// MasksFor learns the secrets of documents, without searching for their copies.
func MasksFor(documents []*statefile.Document) *Masks {
	var objects []object
	for file, document := range documents {
		for _, o := range document.Objects {
			objects = append(objects, object{o, file})
		}
	}
	f := &finder{suspects: true}
	sightings := f.findSecrets(objects)
	return newMasks(f.matcher, sightings)
}

// newMasks hides the parts of the sightings.
func newMasks(copies *matcher, sightings []*sighting) *Masks {
	var scanner detect.Scanner
	m := &Masks{isSecret: map[string]bool{}, holdsSecret: remembering(func(text string) bool {
		return copies.search(text).origin != nil || len(scanner.Scan(text).Clues) > 0
	})}
	const longestKey = 1024 // A longer value is still hidden by holdsSecret, if it is worth following.
	for _, s := range sightings {
		for _, p := range s.parts {
			if text := strings.TrimSpace(p.text); text != "" && len(text) <= longestKey {
				m.add(strings.ToLower(text), p.follow || p.likelihood >= likely)
			}
		}
	}
	m.set = literal.New(m.long)
	return m
}

func (m *Masks) add(text string, isSecret bool) {
	wasSecret, known := m.isSecret[text]
	m.isSecret[text] = wasSecret || isSecret
	if !known && len(text) >= detect.ShortestCopy {
		m.long = append(m.long, text)
	}
}

// holdsValue reports whether a key has a secret in it, or, if settings count, a setting as a word of its own.
func (m *Masks) holdsValue(key string, settingsCount bool) (holds bool) {
	key = strings.ToLower(key)
	try := func(start, end int) {
		isSecret, known := m.isSecret[key[start:end]]
		// Any three letters are inside some innocent word.
		isInside := isSecret && end-start > 3
		isWord := (isSecret || settingsCount) && detect.IsWordAt(key, start, end)
		holds = holds || known && (isInside || isWord || end-start == len(key))
	}
	m.set.Each(key, func(i, start int) { try(start, start+len(m.long[i])) })
	for start := 0; start < len(key) && len(m.long) < len(m.isSecret); start++ {
		for end := start + 1; end <= len(key) && end-start < detect.ShortestCopy; end++ {
			try(start, end)
		}
	}
	return holds
}

func (m *Masks) path(s *sighting) string {
	// The keys of a secret map may be secrets that appear nowhere else.
	inSecret := s.marks.All() || s.verdict.secret
	return formatPath(s.path, func(i int) bool {
		name := s.path[i].name
		if m.holdsSecret(name) {
			return true
		}
		// A mask on "password", or on DB_PASSWORD, would itself tell that the password is "password".
		return i > 0 && (inSecret && detect.LooksRandom(name) || !isTellingName(name) && m.holdsValue(name, false))
	})
}

// isTellingName recognises a name that says what its value is, and is no data.
func isTellingName(name string) bool {
	words := detect.Words(name)
	return isPlainName(name) && len(words) > 0 && slices.Contains([]string{"password", "secret", "token", "value"}, words[len(words)-1])
}

// Name returns a name, or a mask if it holds a secret.
func (m *Masks) Name(name string) string {
	if m.holdsSecret(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return mask
	}
	return name
}

// Address returns an address with a mask in place of each key or name that holds a secret.
func (m *Masks) Address(address string) string {
	address = statefile.ReplaceKeys(address, func(bracketed string) string {
		for _, key := range statefile.StringKeys(bracketed) {
			if m.holdsSecret(key) || m.holdsValue(key, true) || strings.ContainsFunc(bracketed, unicode.IsControl) {
				return "[" + mask + "]"
			}
		}
		return bracketed
	})
	if block := statefile.BlockOf(address); m.Name(block) != block {
		for name := range strings.SplitSeq(block, ".") {
			address = strings.ReplaceAll(address, name, m.Name(name))
		}
	}
	return address
}
