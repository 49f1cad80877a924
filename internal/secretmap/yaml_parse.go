package secretmap

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// parseYAML returns the top-level mapping of the text's one document. It stops
// at nodes, because the library's values would lose a scalar's spelling.
func parseYAML(text string) (*yaml.Node, error) {
	// Files joined end to end keep their byte order marks.
	text = strings.ReplaceAll(lineEnds.Replace(text), "\n"+byteOrderMark, "\n")
	if at := strings.IndexFunc(text, needsYAMLEscape); at >= 0 {
		return nil, errorAt(text, at, `it holds a control character or a Unicode line separator; write that as a \u escape in double quotes`)
	}
	// The library refuses version 1.2, whose changes are mostly to the types of scalars.
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest
	}

	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the YAML is empty; write {} for a mapping with no entries")
		case errors.Is(err, io.EOF) && root.Kind != yaml.MappingNode:
			return nil, errors.New("the top level of the YAML is not a mapping; write each entry as key: value, with a space after the colon")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, yamlSyntaxError(text, err)
		case isOmitted(document.Content[0]): // A stray "---" starts a document with nothing in it.
		case root != nil:
			return nil, errorOnLine(document.Line, "a second document starts, and only one is allowed")
		default:
			root = document.Content[0]
		}
	}
}

// needsYAMLEscape is true of the characters that the library refuses without
// naming a line, and of those that it would take for line breaks.
func needsYAMLEscape(r rune) bool {
	return (unicode.IsControl(r) && r != '\n' && r != '\t') || r == '\u2028' || r == '\u2029' || r == '\ufffe' || r == '\uffff'
}

// isOmitted reports whether nothing was typed where a value could be.
func isOmitted(node *yaml.Node) bool {
	return isNull(node) && node.Value == ""
}

const (
	badEscape = "a backslash starts an escape that is not supported; in single quotes, a backslash is kept"
	openQuote = "a value has an opening quote but no closing one"
)

// yamlCauses rewords the library's messages. For those about structure, it
// counts lines from zero and names the start of the enclosing block.
var yamlCauses = []struct {
	theirs, ours string
	structural   bool
}{
	{"exceeded max depth", tooDeep, false},
	{"tab character", "a tab indents a line, where YAML allows only spaces", false},
	{"cannot start any token", "a tab indents the line, or a value that starts with @, % or ` lacks quotes", false},
	{"mapping values are not allowed", "a colon is out of place; check the indentation, put a plain space after each key's colon, " +
		"and quote a value that holds a colon and a space", false},
	{"could not find expected ':'", "expected key: value, with a plain space after the colon; " +
		"write a value that runs over several lines as an indented block after |", false},
	{"unexpected end of stream", openQuote, false},
	{"unexpected document indicator", openQuote, false},
	{"escape", badEscape, false},
	{"hexdecimal", badEscape, false},
	{"expected key", "a line is indented wrongly, or text follows a closing quote or bracket", true},
	{"expected '-'", "a list's item is indented wrongly, or lacks its dash", true},
	{"expected ','", "a comma or a closing bracket is missing; quote a value that starts with [ or {", true},
	{"node content", "expected a value; quote one that starts with punctuation", true},
	{"<document start>", "more text follows the end of the document", true},
	{"tag handle", unknownTag, true},
}

// yamlSyntaxError passes on the position and the cause, and none of the
// library's own words, which can quote the text.
func yamlSyntaxError(text string, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "unknown anchor '"); ok {
		name, _, _ := strings.Cut(rest, "'")
		return errorAt(text, max(strings.Index(text, "*"+name), 0), "an alias has no anchor before it; quote a value that starts with *")
	}
	line := 0 // The library names no line for the first.
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, _, _ := strings.Cut(rest, ":")
		line, _ = strconv.Atoi(number)
	}
	for _, cause := range yamlCauses {
		switch {
		case !strings.Contains(message, cause.theirs):
		case cause.structural:
			return fmt.Errorf("line %d or later: %s", line+1, cause.ours)
		case cause.ours == openQuote && !strings.ContainsAny(text[strings.LastIndexByte(text, '\n')+1:], `"'`) && line == lineAt(text, len(text)):
			// For a quote that opens on the first line, the library names the last.
			return errorOnLine(1, openQuote)
		default:
			return errorOnLine(max(line, 1), cause.ours)
		}
	}
	return errorOnLine(max(line, 1), "it is not valid YAML; quote a value that starts with punctuation")
}
