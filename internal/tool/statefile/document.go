// Package statefile reads a Terraform or OpenTofu state or plan, in any of the
// forms that the CLIs store or print. Its errors never quote the input.
package statefile

import (
	"encoding/json"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/jsontree"
)

// Document is a state or a plan, in a form that does not depend on its format.
type Document struct {
	Form    Form
	Objects []*Object
	// resources has the address of each resource instance that was read.
	resources map[string]bool
	// hasUnknownMode is true if a stored resource is neither managed, a data source nor ephemeral.
	hasUnknownMode bool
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
	// Kind is a resource type, with "data.", "ephemeral." or "action." before it where that
	// applies, or one of the constants below.
	Kind    string
	Deposed string

	// Content stays encoded, since decoded JSON takes many times the memory.
	Content json.RawMessage
	Layout  Layout
	Marks   *Marks
	// Extras are what the CLI keeps beside a resource's attributes.
	Extras []Extra

	// Dependencies are the blocks that an instance in a state depends on, directly or not.
	Dependencies []string

	// Unknown is set on a resource or an output as a plan will leave it. It has the
	// structure of Content, with true in place of each value that only the apply will know.
	Unknown json.RawMessage
	// Block is what a plan's configuration says of a resource, if it has it.
	Block *Object
	// ModuleSource is set on such a block in someone else's module.
	ModuleSource string

	// Stored is nil unless the object is a resource instance in a stored state.
	Stored *Stored
}

// Extra is a value outside a resource's attributes.
type Extra struct {
	// Name is in parentheses, as no attribute's is.
	Name string
	// Content is nil where the CLI keeps none.
	Content json.RawMessage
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

// HasPin reports whether a resource has the version of a write-only argument set.
func (o *Object) HasPin() bool {
	return slices.ContainsFunc(jsontree.Parse(string(o.Content)).Items, func(item jsontree.Value) bool {
		return item.Text != "" && (strings.HasSuffix(item.Key, "_wo_version") || strings.HasSuffix(item.Key, "_wo_revision"))
	})
}

func (d *Document) add(o *Object) {
	d.Objects = append(d.Objects, o)
}

func (d *Document) addResource(o *Object) {
	d.resources[o.Address] = true
	d.add(o)
}

func (d *Document) addValue(kind, address string, value json.RawMessage, sensitive *Marks) *Object {
	o := &Object{Address: address, Kind: kind, Content: value, Layout: SingleValue, Marks: sensitive}
	d.add(o)
	return o
}
