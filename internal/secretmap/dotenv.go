package secretmap

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	blanks  = " \t"
	keyRule = `letters, digits and "_.-/:"`
)

var (
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	unescaper = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\\`, `\`)
	escaper   = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, `"`, `\"`, `\`, `\\`)
	plain     = regexp.MustCompile(`^[a-zA-Z0-9_.,:/@+=-]*$`)
)

// DecodeDotenv reads KEY=value lines. The last of a repeated key wins.
func DecodeDotenv(text string) (map[string]string, error) {
	text, err := prepare(text)
	if err != nil {
		return nil, err
	}
	text = lineEnds.Replace(text)
	values := map[string]string{}
	for above, rest := "", text; rest != ""; {
		// Files joined end to end keep their byte order marks.
		entry := strings.TrimLeft(rest, blanks+byteOrderMark)
		line, following, _ := strings.Cut(entry, "\n")
		if line == "" || line[0] == '#' {
			above, rest = "", following
			continue
		}
		if isStrayBase64(withoutComment(above), withoutComment(line)) {
			return nil, errorAt(text, len(text)-len(entry),
				strayBase64+`join the lines or quote the whole value, or, if it is an empty key, write it as KEY=""`)
		}
		key, value, following, err := readEntry(entry, line)
		if err != nil {
			return nil, errorAt(text, len(text)-len(entry), err.Error())
		}
		values[key], above, rest = value, line, following
		if strings.Contains(value, "\n") {
			above = "" // Its closing quote shows where it ends.
		}
	}
	return values, nil
}

// readEntry reads the entry that starts text, whose first line is given.
func readEntry(text, line string) (key, value, rest string, err error) {
	name, _, found := strings.Cut(line, "=")
	if !found {
		return "", "", "", errors.New("expected KEY=value, but the line has no equals sign; quote a value that runs over several lines")
	}
	key = strings.TrimRight(name, blanks)
	if after, ok := strings.CutPrefix(key, "export"); ok && strings.IndexAny(after, blanks) == 0 {
		key = strings.TrimLeft(after, blanks)
	}
	if !validKey(key) {
		return "", "", "", errors.New("the key is empty, or has a character other than " + keyRule)
	}
	value, rest, err = readValue(text[len(name)+1:])
	return key, value, rest, err
}

func readValue(text string) (value, rest string, err error) {
	quoted := strings.TrimLeft(text, blanks)
	if quoted == "" || (quoted[0] != '"' && quoted[0] != '\'') {
		line, rest, _ := strings.Cut(text, "\n")
		return strings.Trim(withoutComment(line), blanks), rest, nil
	}

	end := closingQuote(quoted)
	if end < 0 {
		return "", "", errors.New("the value has an opening quote but no closing one")
	}
	trailer, rest, _ := strings.Cut(quoted[end+1:], "\n")
	if trailer = strings.TrimLeft(trailer, blanks); trailer != "" && trailer[0] != '#' {
		return "", "", errors.New("text follows the value's closing quote; a quote is missing, or one inside the value needs escaping")
	}
	if quoted[0] == '"' {
		return unescaper.Replace(quoted[1:end]), rest, nil
	}
	return quoted[1:end], rest, nil
}

func closingQuote(quoted string) int {
	for i := 1; i < len(quoted); i++ {
		switch {
		case quoted[i] == quoted[0]:
			return i
		case quoted[i] == '\\' && quoted[0] == '"':
			i++
		}
	}
	return -1
}

func withoutComment(line string) string {
	for i := 1; i < len(line); i++ {
		if line[i] == '#' && strings.IndexByte(blanks, line[i-1]) >= 0 {
			return line[:i]
		}
	}
	return line
}

func validKey(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("_.-/:", r)
	})
}

// EncodeDotenv writes sorted lines that DecodeDotenv reads back exactly.
func EncodeDotenv(values map[string]string) (string, error) {
	var text strings.Builder
	above := ""
	for i, key := range slices.Sorted(maps.Keys(values)) {
		switch {
		case !validKey(key):
			return "", fmt.Errorf("key %d in sorted order is empty, or has a character other than %s", i+1, keyRule)
		case strings.ContainsRune(values[key], 0):
			return "", fmt.Errorf("the value of %q holds a NUL byte", key)
		}
		line := key + "=" + quote(values[key])
		if isStrayBase64(withoutComment(above), line) {
			line = key + "='" + values[key] + "'"
		}
		text.WriteString(line + "\n")
		if above = line; text.Len() > MaxSize {
			return "", ErrTooLarge
		}
	}
	return text.String(), nil
}

// quote prefers single quotes, inside which shells and Compose expand nothing.
func quote(value string) string {
	switch {
	case plain.MatchString(value):
		return value
	case !strings.ContainsAny(value, "'\\\n\r"):
		return "'" + value + "'"
	default:
		return `"` + escaper.Replace(value) + `"`
	}
}
