package detect

import "strings"

// form is the syntax that joins a name to its value.
type form int

const (
	noForm   form = iota
	equals        // name=value
	padded        // name = value, name => value
	colon         // name: value
	element       // <name>value</name>
	fallback      // ${name:-value}
	spaced        // --name value, name value
)

// formAfter returns the form of what follows the name at line[start:end], and the rest of the line from the value on.
func formAfter(line string, start, end int) (form, string) {
	before := byte(' ')
	if start > 0 {
		before = line[start-1]
	}
	rest := line[end:]
	isQuoted := isQuote(before) && rest[0] == before
	if isQuoted {
		rest = strings.TrimPrefix(rest[1:], "]")
	}
	after := strings.TrimLeft(rest, " \t")
	if after == "" {
		return noForm, ""
	}
	value := strings.TrimLeft(after[1:], " \t")
	isPadded := len(value) < len(after)-1
	switch {
	case strings.HasPrefix(after, "=="), isQuote(before) && !isQuoted && strings.HasPrefix(value, line[start-1:start]):
		return noForm, "" // A comparison, or the end of a prompt such as "Password: ".
	case strings.HasPrefix(after, ":-"), strings.HasPrefix(after, ":=") && before == '{':
		return fallback, after[2:]
	case strings.HasPrefix(after, "=>"), strings.HasPrefix(after, ":="), strings.HasPrefix(after, ":: "):
		if !strings.HasPrefix(after[2:], " ") && len(after) == len(rest) && !isQuoted && after[0] == '=' {
			return equals, after[1:]
		}
		return padded, strings.TrimLeft(after[2:], " \t")
	case after[0] == '=' && len(after) < len(rest):
		return padded, value
	case after[0] == '=':
		return equals, after[1:]
	case after[0] == ':' && (isPadded || isQuoted || isQuote(before)):
		return colon, withoutYAMLProperties(value)
	case after[0] == ':' && (start == 0 || line[start:end] == "pass" || isCustomHeader(line[start:end])):
		// Properties files, OpenSSL and lists of headers write no space.
		return spaced, value
	case after[0] == '>' && before == '<':
		return element, strings.TrimPrefix(value, "<![CDATA[")
	case len(after) < len(rest):
		return spaced, after
	}
	return noForm, ""
}

// withoutYAMLProperties removes an anchor or a standard tag from before a value.
func withoutYAMLProperties(value string) string {
	if first, rest, found := strings.Cut(value, " "); found && (strings.HasPrefix(first, "&") || strings.HasPrefix(first, "!!")) {
		return rest
	}
	return value
}

func isQuote(c byte) bool {
	return c == '"' || c == '\''
}

// valueOf reads the value at the start of rest. Where "&" or ";" may either end
// it or be part of it, value is the shorter reading and whole is the longer.
func valueOf(rest string, f form, isHead bool) (value, whole string, isLoose bool) {
	if items, isList := strings.CutPrefix(rest, "["); isList && strings.ContainsAny(upTo(items, "]"), `"',`) {
		value = strings.Trim(upTo(items, ",]"), `"' `) // One item is enough to make a finding.
		return value, value, true
	}
	if rest != "" && isQuote(rest[0]) {
		value, _, _ = strings.Cut(rest[1:], rest[:1])
		if strings.HasPrefix(value, " ") {
			value = "" // This quote ended a string, and began none.
		}
		return value, value, false
	}
	word := upTo(rest, " \t")
	switch {
	case f == element:
		value = strings.TrimSuffix(upTo(rest, "<"), "]]>")
	case f == fallback:
		value = upTo(word, "}")
	case isHead && (f == colon || f == padded):
		value, _, _ = strings.Cut(rest, " #")
		value = strings.TrimRight(value, " ,;")
		isLoose = strings.Contains(value, " ")
	case f == equals && isHead:
		return beforeNextName(word), strings.TrimSuffix(word, ";"), false
	case f == equals:
		value = strings.TrimRight(beforeNextName(upTo(word, `"';`)), ",):")
	default:
		value, isLoose = strings.TrimRight(upTo(word, `"'`), ",;.)}]"), f != spaced
	}
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") && isDense(value[1:len(value)-1], 12) {
		value = value[1 : len(value)-1] // ODBC quotes with braces.
	}
	return value, value, isLoose
}

func upTo(text, stops string) string {
	if at := strings.IndexAny(text, stops); at >= 0 {
		return text[:at]
	}
	return text
}

// beforeNextName cuts a query or a connection string where its next assignment starts.
func beforeNextName(text string) string {
	for i := range len(text) {
		if c := text[i]; c == '&' || c == ';' || c == ',' {
			rest := strings.TrimPrefix(text[i+1:], "amp;")
			size := span(rest, inName)
			if c == ';' && size == len(rest) && all(rest, letter) || size > 1 && size < len(rest) && rest[size] == '=' {
				return text[:i]
			}
		}
	}
	return text
}
