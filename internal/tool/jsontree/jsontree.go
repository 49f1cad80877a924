// Package jsontree reads JSON into a tree that keeps the order of members. Its
// strings are parts of the input, which makes it quicker than decoding into maps.
package jsontree

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the type of a value.
type Kind int

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is one JSON value. The zero value is null.
type Value struct {
	Kind Kind
	// Key is the value's name in the object that holds it.
	Key string
	// Text is a string's content, or a number or boolean as it was written.
	Text string
	// Items are an array's elements or an object's members, in their order.
	Items []Value
}

// Member returns an object's member, or null if there is none.
func (v Value) Member(key string) Value {
	for i := range v.Items {
		if v.Items[i].Key == key {
			return v.Items[i]
		}
	}
	return Value{}
}

type parser struct {
	decoder  jsontext.Decoder
	input    bytes.Buffer
	text     string
	unquoted []byte
	// open has the items of the containers that are being read.
	open []Value
}

// parsers keeps their buffers, since a state has many small objects.
var parsers = sync.Pool{New: func() any { return &parser{} }}

// Parse returns the tree of text, or null if text is not one JSON value.
func Parse(text string) Value {
	if text == "" {
		return Value{}
	}
	p, _ := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.text, p.open = text, p.open[:0]
	p.input.Reset()
	p.input.WriteString(text)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if value, ok := p.value(); ok && strings.TrimSpace(text[p.decoder.InputOffset():]) == "" {
		return value
	}
	return Value{}
}

// value is recursive, which is safe because the decoder refuses more than 10,000 levels.
func (p *parser) value() (Value, bool) {
	start := int(p.decoder.InputOffset())
	token, err := p.decoder.ReadToken()
	if err != nil {
		return Value{}, false
	}
	switch token.Kind() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	case 'n':
		return Value{}, true
	case 't', 'f':
		return Value{Kind: Bool, Text: token.String()}, true
	case '"':
		raw := p.text[start:p.decoder.InputOffset()]
		if raw = raw[strings.IndexByte(raw, '"'):]; strings.IndexByte(raw, '\\') < 0 {
			return Value{Kind: String, Text: raw[1 : len(raw)-1]}, true
		}
		p.unquoted, _ = jsontext.AppendUnquote(p.unquoted[:0], raw) // Invalid UTF-8 is replaced, which is all that can be wrong.
		return Value{Kind: String, Text: string(p.unquoted)}, true
	default:
		return Value{Kind: Number, Text: token.String()}, true
	}
}

func (p *parser) container(kind Kind, end jsontext.Kind) (Value, bool) {
	first := len(p.open)
	for p.decoder.PeekKind() != end {
		item, ok := p.value()
		if key := item.Text; ok && kind == Object {
			item, ok = p.value()
			item.Key = key
		}
		if !ok {
			return Value{}, false
		}
		p.open = append(p.open, item)
	}
	_, err := p.decoder.ReadToken()
	items := slices.Clone(p.open[first:])
	p.open = p.open[:first]
	return Value{Kind: kind, Items: items}, err == nil
}
