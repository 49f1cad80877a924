package secretmap

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/magiconair/properties"
)

const propertyBlanks = " \t\f"

// DecodeProperties reads a Java properties file. The last of a repeated key wins.
//
// The library differs from Java on continued lines and on surrogate pairs, and
// its errors can name the wrong line. So it is given one checked entry a line.
func DecodeProperties(text string) (map[string]string, error) {
	text, err := prepare(text)
	if err != nil {
		return nil, err
	}
	// Java's rules accept nearly any text, and would make keys of pieces of this.
	if strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)) {
		return nil, errors.New("it is JSON")
	}
	var entries strings.Builder
	above := ""
	for number, line := range logicalLines(lineEnds.Replace(text)) {
		switch {
		case line == "":
		case line[0] == '=' || line[0] == ':':
			return nil, errorOnLine(number, "the key is empty")
		case isStrayBase64(above, line):
			return nil, errorOnLine(number, strayBase64+"join the lines, or, if it is a key, put a space and an equals sign after its name")
		default:
			entry, err := joinSurrogates(line)
			if err != nil {
				return nil, errorOnLine(number, err.Error())
			}
			entries.WriteString(entry + "\n")
		}
		above = line
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(entries.String()))
	if err != nil {
		return nil, errors.New("it is not a properties file") // The library's error can quote the text.
	}
	return loaded.Map(), nil
}

// logicalLines joins each line that ends in a backslash to the next, and yields
// the result with the number of its first line. A comment is yielded as "".
func logicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		first, number := 0, 0
		// The added line ends an entry whose last line has a backslash.
		for line := range strings.SplitSeq(text+"\n", "\n") {
			number++
			line = strings.TrimLeft(line, propertyBlanks)
			if joined.Len() == 0 {
				// Files joined end to end keep their byte order marks.
				first, line = number, strings.TrimLeft(line, propertyBlanks+byteOrderMark)
				if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!") {
					line = ""
				}
			}
			if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
				joined.WriteString(line[:len(line)-1])
				continue
			}
			if !yield(first, joined.String()+line) {
				return
			}
			joined.Reset()
		}
	}
}

// joinSurrogates checks each \u escape, and replaces a pair of them that stands
// for one character with that character.
func joinSurrogates(line string) (string, error) {
	var joined strings.Builder
	for {
		at := strings.IndexByte(line, '\\')
		if at < 0 {
			return joined.String() + line, nil
		}
		joined.WriteString(line[:at])
		line = line[at:]
		switch first, ok := escapedRune(line); {
		case !ok && strings.HasPrefix(line, `\u`):
			return "", errors.New(`a \u escape lacks its four hexadecimal digits; write a backslash itself as \\`)
		case utf16.IsSurrogate(first):
			second, _ := escapedRune(line[escapeLength:])
			whole := utf16.DecodeRune(first, second)
			if whole == unicode.ReplacementChar {
				return "", errors.New(`a \u escape is half of a surrogate pair`)
			}
			joined.WriteRune(whole)
			line = line[2*escapeLength:]
		default:
			// A logical line never ends in a lone backslash.
			joined.WriteString(line[:2])
			line = line[2:]
		}
	}
}

// EncodeProperties writes sorted lines that DecodeProperties and Java read back
// exactly. The library's writer does not: it leaves "=" and "#" in a key bare.
func EncodeProperties(values map[string]string) (string, error) {
	var text strings.Builder
	above := ""
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key == "" {
			return "", errors.New("a key is empty")
		}
		name, value := escapeProperty(key, " =:#!"), escapeProperty(values[key], "")
		line := name + "=" + value
		if isStrayBase64(above, line) {
			line = name + " =" + value
		}
		text.WriteString(line + "\n")
		if above = line; text.Len() > MaxSize {
			return "", ErrTooLarge
		}
	}
	return text.String(), nil
}

// escapeProperty writes ASCII only, because Java reads a properties file as
// Latin-1 or as UTF-8, depending on how the application opens it.
func escapeProperty(text, special string) string {
	var escaped strings.Builder
	for i, r := range text {
		switch {
		case strings.ContainsRune(special, r), r == ' ' && i == 0:
			escaped.WriteString(`\` + string(r))
		case strings.ContainsRune("\\\n\r\t\f", r):
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		case r < ' ' || r > '~':
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&escaped, `\u%04X`, unit)
			}
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

const escapeLength = len(`\u0000`)

// escapedRune returns the value of a leading \uXXXX, if there is one.
func escapedRune(text string) (rune, bool) {
	if !strings.HasPrefix(text, `\u`) || len(text) < escapeLength {
		return 0, false
	}
	value, err := strconv.ParseUint(text[len(`\u`):escapeLength], 16, 16)
	return rune(value), err == nil
}
