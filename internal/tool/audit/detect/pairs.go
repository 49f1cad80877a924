package detect

import (
	"slices"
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
	tells     bool
	isSection bool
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
	if section, isSection := sectionOf(r.line); isSection {
		// A section of an INI file holds the lines below it, though they are not indented.
		r.parents = slices.DeleteFunc(r.parents, func(p parent) bool { return p.isSection })
		if tells && r.wants(Label{Name: "entry", Parent: section}) {
			r.parents = append(r.parents, parent{indent: indent - 1, label: Label{Name: section}, tells: true, isSection: true})
		}
		return
	}
	if name, opens := opensBlock(r.line); opens {
		if name == "data" && r.isSecretManifest {
			name, tells = "stringData", true
		}
		label := r.labelOf(above.label, name)
		r.parents = append(r.parents, parent{indent: indent, label: label, tells: tells || label.Name != name})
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

func sectionOf(line string) (name string, isSection bool) {
	name = strings.TrimSuffix(line[1:], "]")
	return name, line[0] == '[' && len(name) == len(line)-2 && all(name, inName)
}

// opensBlock recognises a name whose value is on the lines below it.
func opensBlock(line string) (name string, opens bool) {
	if strings.IndexByte(":|>-+{[", line[len(line)-1]) < 0 {
		return "", false
	}
	name = strings.TrimRight(line, "|>-+{[ ")
	if element, isElement := strings.CutPrefix(name, "<"); isElement {
		return element, element != "" && all(element, inName)
	}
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
		end := at + size
		// A caller that wants every name takes each value apart itself. Reading
		// inside it here as well would multiply the work at each level.
		if valueEnd := r.name(above, at, end, at == head); r.telling == nil {
			end = max(end, valueEnd)
		}
		at = end
	}
}

// name reads the value, if any, of the name at line[start:end]. It returns where that ends, if it was sure of it.
func (r *textReader) name(above parent, start, end int, isHead bool) (valueEnd int) {
	name := r.line[start:end]
	prefix, isName := cutName(name)
	_, isValue := cutValue(name)
	if end == len(r.line) || !isName && !isValue && !above.tells && !r.tellsIn(start, end) {
		return end
	}
	form, rest := formAfter(r.line, start, end)
	if form == noForm {
		return end
	}
	label := above.label.member(name)
	isName = isName && isOneOf(prefix, "", "Parameter", "Header", "Option") && form != spaced
	label.Loose = form == spaced && !isFlag(name)
	if !isName && !isValue && !r.wants(label) {
		return end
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
	if whole != value && value != "" {
		r.emit(label, whole, start)
	}
	if label.Loose {
		return end
	}
	return len(r.line) - len(rest) + len(value)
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
