package secretmap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxDepth = 100
	tooDeep  = "it is nested past the limit of 100 levels"
)

// DecodeJSON flattens an object's top level: strings as they are, anything
// else as compact JSON, nulls left out.
func DecodeJSON(text string) (map[string]string, error) {
	text, err := prepare(text)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	err = json.Unmarshal([]byte(text), &members)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, syntaxError(text, syntax)
	}
	if err != nil || members == nil {
		return nil, errors.New("the top level of the JSON is not an object")
	}
	if err := checkStructure(text); err != nil {
		return nil, err
	}

	values := make(map[string]string, len(members))
	for key, raw := range members {
		switch raw[0] {
		case 'n':
		case '"':
			values[key] = unquote(string(raw))
		default:
			var compact bytes.Buffer
			_ = json.Compact(&compact, raw) // Already parsed once.
			values[key] = compact.String()
		}
	}
	return values, nil
}

// unquote takes a string literal that is known to be valid.
func unquote(literal string) (text string) {
	_ = json.Unmarshal([]byte(literal), &text)
	return text
}

// syntaxCauses rewords encoding/json's messages, which quote the input.
var syntaxCauses = []struct{ theirs, ours string }{
	{"exceeded max depth", tooDeep},
	{"beginning of object key", "expected a key in double quotes; JSON allows no comments and no comma after the last member"},
	{"after object key:value pair", "expected a comma or a closing brace"},
	{"after object key", "expected a colon after the key"},
	{"after array element", "expected a comma or a closing bracket"},
	{"after top-level value", "more text follows the end of the JSON"},
	{"in string literal", "a line break or control character inside a string must be escaped"},
	{"escape", "a backslash starts an escape that JSON does not have"},
	{"numeric literal", "a number is malformed"},
}

func syntaxError(text string, syntax *json.SyntaxError) error {
	if strings.Contains(syntax.Error(), "unexpected end") {
		// A column here would give away the length.
		return errorAt(text, len(text), "the JSON is empty or cut short")
	}
	cause := "expected a JSON value; JSON allows no comments, bare words, NaN or text around it"
	for _, c := range syntaxCauses {
		if strings.Contains(syntax.Error(), c.theirs) {
			cause = c.ours
			break
		}
	}
	return jsonErrorAt(text, max(int(syntax.Offset)-1, 0), cause)
}

func jsonErrorAt(text string, offset int, cause string) error {
	column := utf8.RuneCountInString(text[strings.LastIndexByte(text[:offset], '\n')+1:offset]) + 1
	return fmt.Errorf("line %d, column %d of the JSON: %s", lineAt(text, offset), column, cause)
}

// checkStructure finds, in valid JSON, what encoding/json lets through at the
// price of losing data: repeated keys and half surrogate pairs.
func checkStructure(text string) error {
	var open []map[string]bool // the keys seen at each open level
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			if open = append(open, map[string]bool{}); len(open) > maxDepth {
				return jsonErrorAt(text, i, tooDeep)
			}
		case '}', ']':
			open = open[:len(open)-1]
		case '"':
			literal := text[i : i+closingQuote(text[i:])+1]
			if hasHalfSurrogate(literal) {
				return jsonErrorAt(text, i, `a string has a \u escape that is half of a surrogate pair`)
			}
			if strings.HasPrefix(strings.TrimLeft(text[i+len(literal):], " \t\r\n"), ":") {
				key, seen := unquote(literal), open[len(open)-1]
				if seen[key] {
					return jsonErrorAt(text, i, "a key is repeated")
				}
				seen[key] = true
			}
			i += len(literal) - 1
		}
	}
	return nil
}

const escapeLength = len(`\u0000`)

func hasHalfSurrogate(literal string) bool {
	for i := 0; i < len(literal); i++ {
		if literal[i] != '\\' {
			continue
		}
		if first, _ := escapedRune(literal[i:]); utf16.IsSurrogate(first) {
			i += escapeLength
			if second, _ := escapedRune(literal[i:]); utf16.DecodeRune(first, second) == unicode.ReplacementChar {
				return true
			}
		}
		i++
	}
	return false
}

// escapedRune returns the value of a leading \uXXXX, if there is one.
func escapedRune(text string) (rune, bool) {
	if !strings.HasPrefix(text, `\u`) || len(text) < escapeLength {
		return 0, false
	}
	value, err := strconv.ParseUint(text[len(`\u`):escapeLength], 16, 16)
	return rune(value), err == nil
}
