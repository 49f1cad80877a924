package audit

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// document is a state or a plan, in a form that does not depend on its format.
type document struct {
	objects []*object
	// resources has the address of each resource instance that was read.
	resources map[string]bool
}

// object is anything with an address that holds values. A plan has several for
// one resource: as it was, as it will be, and as it is configured.
type object struct {
	address string
	// kind is what the table calls the object: a resource type, with "data." or
	// "ephemeral." before it where that applies, or one of the constants below.
	kind    string
	deposed string

	// content stays encoded between walks, since decoded JSON takes many times the memory.
	content json.RawMessage
	layout  layout
	marks   *marks
	// extras are what the CLI keeps beside a resource's attributes, by the name to report.
	extras map[string]json.RawMessage
}

// The kinds of object that are not resources.
const (
	kindOutput   = "output"
	kindVariable = "variable"
	kindProvider = "provider"
	kindChecks   = "checks"
)

// layout says how an object's content is arranged.
type layout int

const (
	attributes     layout = iota // an object with a member for each attribute
	flatAttributes               // the same with dotted names, from a provider older than Terraform 0.12
	expressions                  // a block of a plan's configuration
	singleValue                  // an output's or a variable's value
)

func (d *document) add(o *object) {
	d.objects = append(d.objects, o)
}

func (d *document) addResource(o *object) {
	d.resources[o.address] = true
	d.add(o)
}

func (d *document) addValue(kind, address string, value json.RawMessage, sensitive *marks) {
	d.add(&object{address: address, kind: kind, content: value, layout: singleValue, marks: sensitive})
}

// kindOf returns a resource's kind, which is also how its address starts.
func kindOf(mode, resourceType string) string {
	if mode == "managed" || mode == "" {
		return resourceType
	}
	return mode + "." + resourceType
}

func inModule(module, address string) string {
	if module == "" {
		return address
	}
	return module + "." + address
}

// indexOf writes an instance key as the CLIs do in an address.
func indexOf(key json.RawMessage) string {
	switch key := decode(key).(type) {
	case json.Number:
		return "[" + key.String() + "]"
	case string:
		return "[" + strings.ReplaceAll(strings.ReplaceAll(strconv.Quote(key), "${", "$${"), "%{", "%%{") + "]"
	}
	return ""
}

// decode returns nil for a member that was absent.
func decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // The whole document has been checked.
	return value
}

// marks says which parts of a value are sensitive. Nil means that none is.
type marks struct {
	all bool
	// below is keyed by attribute name, map key or list index.
	below map[string]*marks
}

func markedIf(sensitive bool) *marks {
	if sensitive {
		return &marks{all: true}
	}
	return nil
}

// at returns the marks of one member or element.
func (m *marks) at(key string) *marks {
	if m == nil || m.all {
		return m
	}
	return m.below[key]
}

func (m *marks) set(key string, below *marks) {
	if m.below == nil {
		m.below = map[string]*marks{}
	}
	m.below[key] = below
}

// UnmarshalJSON reads the marks of "show -json": the value's own structure,
// with true in place of each sensitive part.
func (m *marks) UnmarshalJSON(raw []byte) error {
	if read := marksOf(decode(raw)); read != nil {
		*m = *read
	}
	return nil
}

func marksOf(structure any) *marks {
	var m marks
	add := func(key string, part any) {
		if below := marksOf(part); below != nil {
			m.set(key, below)
		}
	}
	switch structure := structure.(type) {
	case bool:
		return markedIf(structure)
	case []any:
		for i, element := range structure {
			add(strconv.Itoa(i), element)
		}
	case map[string]any:
		for key, member := range structure {
			add(key, member)
		}
	}
	if m.below == nil {
		return nil
	}
	return &m
}
