package audit

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// maxLayers bounds encodings inside encodings. Private state is base64 inside base64 already.
	maxLayers = 4
	// maxInflation keeps the work linear, and is far above what scripts compress by.
	maxInflation = 100
)

// eachReading visits text as it stands, and then all the text that is encoded
// in it. Decoding what is searched keeps the matcher to one pattern a secret.
func eachReading(text string, visit func(string)) {
	readLayer(text, 0, visit)
}

func readLayer(text string, layer int, visit func(string)) {
	if len(text) < shortestFollowed {
		return
	}
	visit(text)
	for range maxLayers {
		plain := unescapeJSON(text)
		if len(plain) == len(text) {
			break
		}
		text = plain
		visit(text)
	}
	if strings.Contains(text, "%") {
		visit(unescapeURL(text))
	}
	if layer == maxLayers {
		return
	}
	for run := range base64Runs(text) {
		// Base64 may start anywhere in a run, as it does in "key-c2VjcmV0".
		decoded := make([]byte, len(run))
		for skip := range 4 {
			n, _ := base64.RawStdEncoding.Decode(decoded, run[skip:]) // A stray last character is dropped.
			data := decoded[:n]
			if layer == 0 && bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) {
				data = gunzip(data)
			}
			for stretch := range textIn(data) {
				readLayer(stretch, layer+1, visit)
			}
		}
	}
}

// gunzip opens the compressed start-up scripts that cloud-init takes.
func gunzip(data []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return data
	}
	inflated, _ := io.ReadAll(io.LimitReader(reader, int64(len(data))*maxInflation)) // Search as much as there is.
	return inflated
}

// unescapeJSON undoes the escapes of a quoted string wherever they occur, since
// JSON and YAML also turn up inside scripts and templates.
func unescapeJSON(text string) string {
	return unescape(text, `\`, func(rest string) (string, string, bool) {
		if strings.HasPrefix(rest, `\/`) {
			return "/", rest[2:], true
		}
		char, _, tail, err := strconv.UnquoteChar(rest, '"')
		return string(char), tail, err == nil
	})
}

// unescapeURL is url.QueryUnescape, except that it passes over a stray percent sign.
func unescapeURL(text string) string {
	return unescape(strings.ReplaceAll(text, "+", " "), "%", func(rest string) (string, string, bool) {
		end := min(3, len(rest))
		char, _ := hex.DecodeString(rest[1:end])
		return string(char), rest[end:], len(char) == 1
	})
}

func unescape(text, lead string, read func(rest string) (char, tail string, ok bool)) string {
	at := strings.Index(text, lead)
	if at < 0 {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for ; at >= 0; at = strings.Index(text, lead) {
		char, tail, ok := read(text[at:])
		if !ok {
			char, tail = lead, text[at+1:]
		}
		plain.WriteString(text[:at])
		plain.WriteString(char)
		text = tail
	}
	plain.WriteString(text)
	return plain.String()
}

// base64Runs yields each run that could be base64 of a secret, in the standard
// alphabet and with its wrapped lines joined. The next run overwrites it.
func base64Runs(text string) iter.Seq[[]byte] {
	const shortest = shortestFollowed * 4 / 3
	return func(yield func([]byte) bool) {
		run, wrapped := make([]byte, 0, 64), false
		for i := range len(text) {
			switch c := text[i]; {
			case isBase64(c):
				run, wrapped = append(run, c), false
			case c == '-':
				run, wrapped = append(run, '+'), false
			case c == '_':
				run, wrapped = append(run, '/'), false
			case c == '\n' || c == '\r' || wrapped && c == ' ':
				wrapped = true
			case len(run) >= shortest && !yield(run):
				return
			default:
				run = run[:0]
			}
		}
		if len(run) >= shortest {
			yield(run)
		}
	}
}

// textIn yields the stretches of data that are text, and long enough to hold a secret.
func textIn(data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(data); {
			if size := textCharacter(data[i:]); size > 0 {
				i += size
				continue
			}
			if i-start >= shortestFollowed && !yield(string(data[start:i])) {
				return
			}
			i++
			start = i
		}
	}
}

// textCharacter returns the size of the character that data starts with, or 0 if that is not text.
func textCharacter(data []byte) int {
	switch {
	case len(data) == 0 || data[0] < ' ' && data[0] != '\n' && data[0] != '\r' && data[0] != '\t':
		return 0
	case data[0] < utf8.RuneSelf:
		return 1
	}
	if _, size := utf8.DecodeRune(data); size > 1 {
		return size
	}
	return 0
}

// runsOf yields each run of at least shortest characters that all belong.
func runsOf(text string, shortest int, belongs func(byte) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && belongs(text[i]) {
				continue
			}
			if i-start >= shortest && !yield(text[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' }
func isHex(c byte) bool          { return isDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }
