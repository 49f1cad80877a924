package detect

import (
	"strings"
)

// Text in a state is seldom one clean format. It is YAML with a script in it, a
// script that writes JSON, or a template. So no parser would do, and this file
// reads the few forms of assignment that all of those share, a line at a time.

// longestValue bounds the search for a value's end, so that the work stays linear.
const longestValue = 2048

// textReader finds the named values in one text.
type textReader struct {
	wants func(Label) bool
	visit func(label Label, value string, inConnectionString func() bool)
	// isSecretManifest is true if the text has a Kubernetes Secret.
	isSecretManifest bool

	// parents are the lines above this one that are indented less, and have no value of their own.
	parents []parent
	pair    halfPair

	// telling has the offsets of the telling words that are still ahead. If it is nil, every name is read.
	telling []int
	// line is without its indentation, and starts at offset in the text.
	line   string
	offset int
}

// halfPair is as much of a name and value pair as has been read.
type halfPair struct{ name, value string }

type parent struct {
	indent int
	label  Label
	// tells is true if the values below it may be wanted by its name, whatever theirs are.
	tells bool
}

// pairsInText visits each value whose label is wanted. The offsets of the text's telling words, if given, make it quicker.
func pairsInText(text string, telling []int, wants func(Label) bool, visit func(Label, string, func() bool)) {
	r := textReader{wants: wants, visit: visit, telling: telling, parents: make([]parent, 0, 8)}
	r.isSecretManifest = strings.Contains(text, "kind: Secret") || strings.Contains(text, `"kind": "Secret"`)
	start := 0
	for line := range strings.Lines(text) {
		r.offset, start = start, start+len(line)
		end := len(line)
		for end > 0 && line[end-1] <= ' ' {
			end--
		}
		r.read(line[:end])
	}
}

// tellsIn reports whether a telling word starts in line[start:end]. Calls must move forward through the text.
func (r *textReader) tellsIn(start, end int) bool {
	for len(r.telling) > 0 && r.telling[0] < r.offset+start {
		r.telling = r.telling[1:]
	}
	return r.telling == nil || len(r.telling) > 0 && r.telling[0] < r.offset+end
}

func (r *textReader) read(line string) {
	indent := span(line, &Class{1<<' ' | 1<<'\t'})
	if strings.HasPrefix(line[indent:], "- ") {
		indent, r.pair = indent+1+span(line[indent+1:], &Class{1 << ' '}), halfPair{}
	}
	if r.line, r.offset = line[indent:], r.offset+indent; r.line == "" {
		return
	}
	for len(r.parents) > 0 && r.parents[len(r.parents)-1].indent >= indent {
		r.parents, r.pair = r.parents[:len(r.parents)-1], halfPair{}
	}
	var above parent
	if len(r.parents) > 0 {
		above = r.parents[len(r.parents)-1]
	}
	tells := r.tellsIn(0, len(r.line))
	if name, opens := opensBlock(r.line); opens {
		if name == "data" && r.isSecretManifest {
			name, tells = "stringData", true
		}
		label := r.labelOf(above.label, name)
		r.parents = append(r.parents, parent{indent, label, tells || label.Name != name})
		return
	}
	// A word on a line of its own is an element of the list above it, or the text of that block.
	if above.tells && !strings.ContainsAny(r.line, " =") {
		r.emit(Label{Name: above.label.Name, Parent: above.label.Parent, Loose: true}, strings.TrimSuffix(r.line, ","), 0)
	}
	switch {
	case tells || above.tells || r.pair.name != "" || r.telling != nil && strings.HasPrefix(strings.Trim(r.line, `"`), "value"):
		r.names(above)
	default:
		r.pair = halfPair{}
	}
}

// opensBlock recognises a name whose value is on the lines below it.
func opensBlock(line string) (name string, opens bool) {
	if strings.IndexByte(":|>-+{[", line[len(line)-1]) < 0 {
		return "", false
	}
	name = strings.TrimRight(line, "|>-+{[ ")
	if !strings.HasSuffix(name, ":") && !strings.HasSuffix(name, "=") {
		return "", false
	}
	name = strings.Trim(name[:len(name)-1], `"' `)
	return name, name != "" && all(name, inName)
}

func (r *textReader) labelOf(above Label, name string) Label {
	if _, isValue := cutValue(name); isValue && r.pair.name != "" {
		return Label{Name: r.pair.name}
	}
	return above.member(name)
}

// names looks at what follows each name on the line.
func (r *textReader) names(above parent) {
	line := r.line
	head := len(line) - len(strings.TrimLeft(strings.TrimPrefix(line, "export "), `"'$`))
	for at := 0; at < len(line); {
		size := span(line[at:], inName)
		if size == 0 {
			if line[at] == '{' || line[at] == '}' {
				r.pair = halfPair{}
			}
			at++
			continue
		}
		if at+size < len(line) {
			r.name(above, at, at+size, at == head)
		}
		at += size
	}
}

// name reads the value, if any, of the name at line[start:end].
func (r *textReader) name(above parent, start, end int, isHead bool) {
	name := r.line[start:end]
	prefix, isName := cutName(name)
	_, isValue := cutValue(name)
	if !isName && !isValue && !above.tells && !r.tellsIn(start, end) {
		return
	}
	form, rest := formAfter(r.line, start, end)
	if form == noForm {
		return
	}
	label := above.label.member(name)
	isName = isName && isOneOf(prefix, "", "Parameter", "Header", "Option") && form != spaced
	label.Loose = form == spaced && !isFlag(name) || form == argument
	if !isName && !isValue && !r.wants(label) {
		return
	}
	value, whole, isLoose := valueOf(rest[:min(len(rest), longestValue)], form, isHead)
	label.Loose = label.Loose || isLoose
	switch {
	case isName && r.pair.value != "":
		r.emit(Label{Name: value}, r.pair.value, start)
		r.pair.value = ""
	case isName:
		r.pair.name = value
	case isValue && form != spaced && r.pair.name != "":
		label.Name, r.pair.name = r.pair.name, ""
	case isValue && form != spaced:
		r.pair.value = value
	}
	r.emit(label, value, start)
	if whole != value {
		label.Loose = value == "" || label.Loose
		r.emit(label, whole, start)
	}
}

func (r *textReader) emit(label Label, value string, at int) {
	if value != "" && r.wants(label) {
		line := r.line
		r.visit(label, value, func() bool { return isInConnectionString(line, at) })
	}
}

// isInConnectionString reports whether the assignment at an offset is one part of a database's or a broker's address.
func isInConnectionString(line string, at int) bool {
	const reach = 300
	near := strings.ToLower(line[max(at-reach, 0):min(at+reach, len(line))])
	for _, sign := range []string{
		"jdbc:", "server=", "data source=", "host=", "endpoint=", "accountname=", "database=", "dbname=", "uid=", "user id=", ",ssl=",
	} {
		// In a script, "DB_HOST=a DB_PASSWORD=b" is only two variables.
		if start := strings.Index(near, sign); start == 0 || start > 0 && near[start-1] != '_' {
			return true
		}
	}
	return false
}

// form is the syntax that joins a name to its value.
type form int

const (
	noForm   form = iota
	equals        // name=value
	padded        // name = value, name => value
	colon         // name: value
	element       // <name>value</name>
	fallback      // ${name:-value}
	argument      // ("name", "value")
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
	case strings.HasPrefix(after, "=>"), strings.HasPrefix(after, ":="):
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
	case after[0] == ':' && (start == 0 || line[start:end] == "pass"): // Properties files and OpenSSL write no space.
		return spaced, value
	case after[0] == '>' && before == '<':
		return element, strings.TrimPrefix(value, "<![CDATA[")
	case after[0] == ',' && isQuoted && value != "" && isQuote(value[0]):
		return argument, value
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
		value = strings.TrimRight(beforeNextName(upTo(word, `"';`)), ",)")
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
