package secretmap

import (
	"encoding/base64"
	"slices"
	"strings"
)

// Tools wrap base64 at 64 or 76 characters. Pasted into a .env or properties
// file, its last line reads as a key with no value, since it ends in "=". The
// value would be cut short, and a piece of it would reach state as a key name.

const (
	digits         = "0123456789"
	capitals       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	smallLetters   = "abcdefghijklmnopqrstuvwxyz"
	base64Alphabet = capitals + smallLetters + digits + "+/-_"

	strayBase64 = "the line looks like base64 wrapped from the line above; "

	// Nothing wraps base64 into lines shorter than this.
	narrowestWrap = 32
	// This much base64 (16 bytes) can be told from a name without the line above.
	evidentLength = 22
)

// isStrayBase64 reports whether line is base64 and not an entry. above is the
// line before it, or "" if that one is blank or a comment.
func isStrayBase64(above, line string) bool {
	line = strings.TrimRight(line, blanks)
	tail := strings.TrimRight(line, "=")
	padding := len(line) - len(tail)
	if tail == "" || !only(tail, base64Alphabet) || (padding < 2 && isOrdinaryName(tail)) {
		return false
	}
	// A line from the middle need not be whole base64 by itself.
	looksRandom := len(tail) >= evidentLength && !isOneCase(tail) && strings.ContainsAny(tail, digits+"+")
	if looksRandom && (padding == 0 || isBase64(tail, padding)) {
		return true
	}
	above = strings.TrimRight(above, blanks+`\`) // A shell would continue the line at a backslash.
	head := above[len(strings.TrimRight(above, base64Alphabet)):]
	if padding < 2 && isOneCase(tail) && only(tail, capitals+smallLetters) && !isUsualWidth(head) && !isUsualWidth(above) {
		return false // A short name, such as MODE, after a token of 43 characters.
	}
	isHex := only(head, digits+"abcdefABCDEF-")
	return len(head) >= narrowestWrap && !isHex && isBase64(head+tail, padding)
}

// isUsualWidth reports whether an encoder or an editor is likely to have ended the line.
func isUsualWidth(line string) bool {
	return slices.Contains([]int{60, 64, 72, 76, 80}, len(line))
}

// isOrdinaryName reports whether text is far more likely a name than base64.
func isOrdinaryName(text string) bool {
	switch {
	case !isOneCase(text), strings.Contains(text, "AAA"): // Zero bytes become a run of As.
		return false
	case len(text) < 5:
		// Base64 this short is often in one case, so only common words pass.
		return slices.Contains([]string{"api", "key", "pem", "uri"}, strings.ToLower(text))
	default:
		return only(text, capitals+smallLetters) || strings.ContainsAny(text, "_-")
	}
}

// isBase64 reports whether an encoder could have written text and that many
// equals signs. An encoder leaves the spare bits of the last character zero.
func isBase64(text string, padding int) bool {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	_, err := encoding.Strict().DecodeString(text)
	return err == nil && (padding == 0 || (padding <= 2 && (len(text)+padding)%4 == 0))
}

func isOneCase(text string) bool {
	return !strings.ContainsAny(text, capitals) || !strings.ContainsAny(text, smallLetters)
}

func only(text, characters string) bool {
	return strings.TrimLeft(text, characters) == ""
}
