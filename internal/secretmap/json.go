package secretmap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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
			unquoted, _ := jsontext.AppendUnquote(nil, raw) // Already parsed once.
			values[key] = string(unquoted)
		default:
			var compact bytes.Buffer
			_ = json.Compact(&compact, raw)
			values[key] = compact.String()
		}
	}
	return values, nil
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
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for {
		_, err := decoder.ReadToken()
		switch refusal, refused := errors.AsType[*jsontext.SyntacticError](err); {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return jsonErrorAt(text, int(refusal.ByteOffset), "a key is repeated")
		case refused:
			// The position is the string's, since one inside it would give away part of its length.
			start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], ",: \t\r\n"))
			return jsonErrorAt(text, start, `a string has a \u escape that is half of a surrogate pair`)
		case decoder.StackDepth() > maxDepth:
			return jsonErrorAt(text, int(decoder.InputOffset())-1, tooDeep)
		case decoder.StackDepth() == 0:
			return nil
		}
	}
}
