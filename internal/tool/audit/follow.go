package audit

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// A finding holds more than secrets: a JSON secret has a host and a port beside
// its password. This file chooses what to follow, which means to search for
// everywhere else.

// shortestFollowed is in bytes. A shorter value turns up elsewhere by chance.
const shortestFollowed = 6

// likelihood is how likely a value is to be secret, before its own text is considered.
type likelihood int

const (
	unlikely likelihood = iota // never followed
	possible                   // followed if it looks random
	likely                     // followed unless it is common, or names a resource
	certain                    // followed unless it is common
)

// byName adjusts a likelihood by what a value is called.
func (l likelihood) byName(label string) likelihood {
	words := patterns().word.FindAllString(label, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	isOneOf := func(list string) func(string) bool {
		return func(word string) bool { return strings.Contains(list, " "+word+" ") }
	}
	isSecret := isOneOf(" password passwd pass pwd passphrase secret token apikey credential credentials ")
	isIdentifier := isOneOf(" id ids arn identifier fingerprint etag tag image digest sha checksum issuer audience ")
	isSetting := isOneOf(" name host hostname port user username login email region zone engine db database dbname schema " +
		"address domain namespace bucket path version type account project tenant crt cert certificate pub ")
	if len(words) == 0 {
		return l
	}
	switch last := words[len(words)-1]; {
	case strings.HasSuffix(strings.ToLower(label), "secret_id"):
		// Vault's is a credential, and AWS's is a name.
		return possible
	case isIdentifier(last) || last == "key" && slices.Contains(words, "public"):
		return unlikely
	case isSetting(last):
		return max(min(l, likely)-1, unlikely)
	case slices.ContainsFunc(words, isSecret):
		return certain
	case last == "key":
		return max(l, likely)
	}
	return l
}

// follower collects what to search for.
type follower struct {
	// identifiers has the ID and ARN of every resource.
	identifiers map[string]bool
	// follow takes a value to search for, and hide takes one that is too weak for that but must not be printed.
	follow, hide func(string)
}

// add takes a value and its parts, and reports whether it followed the value.
// Each part starts with the likelihood parts, which its name then adjusts.
func (f follower) add(text string, whole, parts likelihood, layer int) (followed bool) {
	trimmed := strings.TrimSpace(text)
	if isPublic(trimmed) {
		return false
	}
	if whole >= possible {
		f.hide(trimmed)
	}
	addPart := func(label, part string) {
		// Whatever holds a secret is one too, and its digest may be somewhere.
		followed = f.add(part, parts.byName(label), parts, layer+1) || followed
	}
	followed = f.isWorthFollowing(trimmed, whole)
	switch decoded := decodeText(trimmed); {
	case layer >= maxLayers:
	case decoded != "":
		// Base64 makes anything look random, so it is judged by what it encodes.
		followed = f.add(decoded, whole, parts, layer+1)
	case strings.IndexAny(trimmed, `{["`) == 0 && json.Valid([]byte(trimmed)):
		eachMember("", statefile.Decode([]byte(trimmed)), addPart)
	case strings.ContainsAny(trimmed, "=:"):
		for _, pair := range patterns().pair.FindAllStringSubmatch(trimmed, -1) {
			// What follows a URL's scheme is not a value.
			if value := pair[2] + pair[3] + pair[4]; !strings.HasPrefix(value, "//") {
				addPart(pair[1], value)
			}
		}
	}
	if followed {
		f.follow(text)
	}
	return followed
}

// decodeText returns "" unless its argument is base64 of text. A short password
// can decode to text by chance, so a short argument needs its padding.
func decodeText(encoded string) string {
	if len(encoded) < 12 && !strings.HasSuffix(encoded, "=") {
		return ""
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || bytes.ContainsFunc(decoded, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) && !unicode.IsSpace(r) }) {
		return ""
	}
	return string(decoded)
}

func eachMember(label string, value any, visit func(label, text string)) {
	switch value := value.(type) {
	case string:
		visit(label, value)
	case json.Number:
		visit(label, value.String())
	case []any:
		for _, element := range value {
			eachMember(label, element, visit)
		}
	case map[string]any:
		for key, member := range value {
			if name, ok := value["name"].(string); ok && key == "value" {
				key = name
			}
			eachMember(key, member, visit)
		}
	}
}

func (f follower) isWorthFollowing(text string, l likelihood) bool {
	switch {
	case l == unlikely || len(text) < shortestFollowed || l < certain && f.identifiers[text]:
		return false
	case looksRandom(text):
		return true
	case len(text) < 8:
		return l == certain && strings.ContainsAny(text, "0123456789") && !patterns().common.MatchString(text)
	}
	return l >= likely && !patterns().common.MatchString(text)
}

// isPublic recognises identifiers, addresses, certificates and stand-ins for a value.
func isPublic(text string) bool {
	if url := patterns().url.FindStringSubmatch(text); url != nil {
		// A webhook's or a signed URL's secret is a long run in its path or query.
		for range runsOf(url[1], 20, isAlphanumeric) {
			return false
		}
		return !strings.Contains(strings.ToLower(url[1]), "password=")
	}
	return text == "" || patterns().public.MatchString(text) || patterns().placeholder.MatchString(text)
}

// looksRandom tells a generated value from a word, a name or a setting.
func looksRandom(text string) bool {
	if strings.ContainsAny(text, " \n") {
		return false
	}
	for run := range runsOf(text, shortestFollowed, isAlphanumeric) {
		// A change from one kind of character to another is rare in words, even in camelCase.
		changes := 0
		for i := 1; i < len(run); i++ {
			if isDigit(run[i-1]) != isDigit(run[i]) || isLower(run[i-1]) && isUpper(run[i]) {
				changes++
			}
		}
		hasDigit := strings.ContainsAny(run, "0123456789")
		if len(run) >= 24 || hasDigit && (changes >= 3 || len(run) >= 16) || len(run) >= 12 && changes*4 > len(run) {
			return true
		}
	}
	hasSymbols := strings.ContainsAny(text, "!#$%&*+<>?^~") && strings.ToLower(text) != text && strings.ToUpper(text) != text
	return hasSymbols && len(text) >= 8 || patterns().uuid.MatchString(text)
}
