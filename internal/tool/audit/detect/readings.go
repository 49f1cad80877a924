package detect

import (
	"encoding/hex"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// ShortestCopy is in bytes. A shorter value turns up elsewhere by chance.
const ShortestCopy = 6

// Readings visits text as it stands, and then all the text that is encoded in
// it. Decoding what is searched keeps a search to one pattern for each secret.
// It may pass over encoded text that has fewer than leastASCII bytes of ASCII in
// a row, and it reports whether part of the text lay beyond a limit.
func Readings(text string, leastASCII int, visit func(string)) (stopped bool) {
	d := newDecoder(text, leastASCII)
	d.read(text, 0, visit)
	return d.stopped
}

func (d *decoder) read(text string, layer int, visit func(string)) {
	if len(text) < ShortestCopy || d.isTooDeep(layer) {
		return
	}
	visit(text)
	visitIfShorter := func(plain string) {
		if len(plain) < len(text) {
			visit(plain)
		}
	}
	if strings.Contains(text, "%") {
		visitIfShorter(unescapeURL(text))
		if strings.Contains(text, "+") {
			visitIfShorter(unescapeURL(strings.ReplaceAll(text, "+", " ")))
		}
	}
	if plain := html.UnescapeString(text); len(plain) < len(text) {
		visit(plain)
		visitIfShorter(Unescaped(plain))
	}
	// A shell, YAML and SQL each have a way to put a single quote between two others.
	visitIfShorter(replaceEach(text, `''`, `'`, `'\'`, `'`, `'"'"'`, `'`))
	// Compose, Kubernetes and systemd double a dollar sign, and PowerShell escapes with a backtick.
	visitIfShorter(replaceEach(text, "$$", "$", "`$", "$", "`\"", `"`, "``", "`"))

	if plain := Unescaped(text); len(plain) < len(text) {
		d.read(plain, layer+1, visit)
		return
	}
	d.base64(text, func(decoded string) { d.read(decoded, layer+1, visit) })
}

// hasStringEscapes tells a quoted document from a text that merely has a backslash.
func hasStringEscapes(text string) bool {
	hasEscape := func(escape string) bool { return strings.Contains(text, escape) }
	return hasEscape(`\`) && slices.ContainsFunc([]string{`\"`, `\n`, `\/`, `\u`}, hasEscape)
}

// Unescaped undoes the backslashes of JSON, YAML, properties, helm and a
// shell wherever they occur, since these also turn up inside one another.
func Unescaped(text string) string {
	at := strings.IndexByte(text, '\\')
	if at < 0 {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for ; at >= 0; at = strings.IndexByte(text, '\\') {
		char, tail := readEscape(text[at:])
		plain.WriteString(text[:at])
		plain.WriteRune(char)
		text = tail
	}
	plain.WriteString(text)
	return plain.String()
}

func readEscape(rest string) (char rune, tail string) {
	if strings.HasPrefix(rest, `\"`) {
		return '"', rest[2:]
	}
	if strings.HasPrefix(rest, `\n`) {
		return '\n', rest[2:]
	}
	if strings.HasPrefix(rest, `\u`) && len(rest) >= 12 && rest[6:8] == `\u` {
		high, _ := strconv.ParseUint(rest[2:6], 16, 16)
		low, _ := strconv.ParseUint(rest[8:12], 16, 16)
		if char := utf16.DecodeRune(rune(high), rune(low)); char != utf8.RuneError {
			return char, rest[12:]
		}
	}
	if char, _, tail, err := strconv.UnquoteChar(rest, '"'); err == nil {
		return char, tail
	}
	if len(rest) > 1 && rest[1] < utf8.RuneSelf && !is(rest[1], alphanumeric) {
		return rune(rest[1]), rest[2:]
	}
	return '\\', rest[1:]
}

// unescapeURL is url.PathUnescape, except that it passes over a stray percent sign.
func unescapeURL(text string) string {
	pieces := strings.Split(text, "%")
	for i, piece := range pieces[1:] {
		if char, _ := hex.DecodeString(piece[:min(2, len(piece))]); len(char) == 1 {
			pieces[i+1] = string(char) + piece[2:]
		} else {
			pieces[i+1] = "%" + piece
		}
	}
	return strings.Join(pieces, "")
}

// replaceEach takes pairs of an old text and a new one. It is quicker than a Replacer where there is nothing to replace.
func replaceEach(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}
