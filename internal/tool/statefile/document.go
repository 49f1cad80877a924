// Package statefile reads a Terraform or OpenTofu state or plan, in any of the
// forms that the CLIs store or print. Its errors never quote the input.
package statefile

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// Document is a state or a plan, in a form that does not depend on its format.
type Document struct {
	Form Form
	// Lineage is the same in every version of one stored state.
	Lineage string
	Objects []*Object
	// resources has the address of each resource instance that was read.
	resources map[string]bool
}

// Form says what a document was read from.
type Form int

// The forms of a document.
const (
	StoredState Form = iota // a state file, or what "state pull" prints
	ShownState              // what "show -json" prints for a state
	ShownPlan               // what "show -json" prints for a plan
)

// Resources counts the resource instances that were read.
func (d *Document) Resources() int {
	return len(d.resources)
}

// Object is anything with an address that holds values. A plan has several for
// one resource: as it was, as it will be, and as it is configured.
type Object struct {
	Address string
	// Kind is a resource type, with "data." or "ephemeral." before it where that
	// applies, or one of the constants below.
	Kind    string
	Deposed string

	// Content stays encoded, since decoded JSON takes many times the memory.
	Content json.RawMessage
	Layout  Layout
	Marks   *Marks
	// Extras are what the CLI keeps beside a resource's attributes, by the name to report.
	Extras map[string]json.RawMessage

	// Stored is nil unless the object is a resource instance in a stored state.
	Stored *Stored
}

// The kinds of object that are not resources.
const (
	KindOutput   = "output"
	KindVariable = "variable"
	KindProvider = "provider"
	KindChecks   = "checks"
)

// Layout says how an object's content is arranged.
type Layout int

// The layouts of an object's content.
const (
	Attributes     Layout = iota // an object with a member for each attribute
	FlatAttributes               // the same with dotted names, from a provider older than Terraform 0.12
	Expressions                  // a block of a plan's configuration
	SingleValue                  // an output's or a variable's value
)

func (d *Document) add(o *Object) {
	d.Objects = append(d.Objects, o)
}

func (d *Document) addResource(o *Object) {
	d.resources[o.Address] = true
	d.add(o)
}

func (d *Document) addValue(kind, address string, value json.RawMessage, sensitive *Marks) {
	d.add(&Object{Address: address, Kind: kind, Content: value, Layout: SingleValue, Marks: sensitive})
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
	switch key := Decode(key).(type) {
	case json.Number:
		return "[" + key.String() + "]"
	case string:
		return "[" + strings.ReplaceAll(strings.ReplaceAll(strconv.Quote(key), "${", "$${"), "%{", "%%{") + "]"
	}
	return ""
}

// Decode returns nil for a member that was absent.
func Decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // The whole document has been checked.
	return value
}

// Marks says which parts of a value are sensitive. Nil means that none is.
type Marks struct {
	all bool
	// below is keyed by attribute name, map key or list index.
	below map[string]*Marks
}

func markedIf(sensitive bool) *Marks {
	if sensitive {
		return &Marks{all: true}
	}
	return nil
}

// All reports whether the whole value is sensitive.
func (m *Marks) All() bool {
	return m != nil && m.all
}

// Partial reports whether some members or elements have marks of their own.
func (m *Marks) Partial() bool {
	return m != nil && m.below != nil
}

// At returns the marks of one member or element.
func (m *Marks) At(key string) *Marks {
	if m == nil || m.all {
		return m
	}
	return m.below[key]
}

func (m *Marks) set(key string, below *Marks) {
	if m.below == nil {
		m.below = map[string]*Marks{}
	}
	m.below[key] = below
}

// UnmarshalJSON reads the marks of "show -json": the value's own structure,
// with true in place of each sensitive part.
func (m *Marks) UnmarshalJSON(raw []byte) error {
	if read := marksOf(Decode(raw)); read != nil {
		*m = *read
	}
	return nil
}

func marksOf(structure any) *Marks {
	var m Marks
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
