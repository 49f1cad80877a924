package audit

import (
	"slices"
	"strconv"
	"strings"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/jsontree"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// pathPart is one name or index on the path from an object to a value.
type pathPart struct {
	name string
	// isAttribute is true of a name that the provider chose, and false of a map's key.
	isIndex, isAttribute bool
}

// leaf is one string or number in an object, or one key.
type leaf struct {
	position
	text     string
	isString bool
	// isUnknown is true of a value that only the apply will know. It has no text.
	isUnknown bool
	// isReference is true where the text is an address that a plan's configuration refers to.
	isReference bool
	// isCarried stands for the value that one of Mayfly's resources holds in its private state during a move.
	isCarried bool
}

// position is where a walk stands, and what is known of the values there.
type position struct {
	// path is shared with later leaves: clone it to keep it.
	path    []pathPart
	label   detect.Label
	marks   *statefile.Marks
	verdict verdict
}

// names returns the path without its indexes.
func (p *position) names() (names []string) {
	for _, step := range p.path {
		if !step.isIndex {
			names = append(names, step.name)
		}
	}
	return names
}

// isAttribute is false for a map's entries and a list's elements.
func (p *position) isAttribute() bool {
	return p.path[len(p.path)-1].isAttribute
}

// attribute returns the last step of the path that is not an index.
func (p *position) attribute() pathPart {
	for _, step := range slices.Backward(p.path) {
		if !step.isIndex {
			return step
		}
	}
	return pathPart{}
}

// walker visits the leaves of one tree of an object.
type walker struct {
	rules *rules
	visit func(leaf)
	// isUnknowns is true in the tree that says which values are unknown.
	isUnknowns bool
}

// walk visits each non-empty leaf of an object.
func walk(o *statefile.Object, table lookup, visit func(leaf)) {
	content, unknowns := jsontree.Parse(string(o.Content)), jsontree.Parse(string(o.Unknown))
	if o.Layout == statefile.Expressions {
		content = withoutWrappers(content)
	}
	own := table.rulesFor(o.Kind, func(attribute string) string {
		// An unknown value that the configuration sets will probably be neither empty nor false.
		names := strings.Split(attribute, ".")
		if valueAt(unknowns, names).Text == "true" && isConfigured(o, names) {
			return "true"
		}
		return valueAt(content, names).Text
	})
	walker{rules: own, visit: visit}.object(o, content)
	walker{rules: own, visit: visit, isUnknowns: true}.object(o, unknowns)

	for _, extra := range o.Extras {
		at := position{path: []pathPart{{name: extra.Name}}, verdict: own.about(attributeName{name: extra.Name, isAttribute: true})}
		walker{rules: &rules{}, visit: visit}.value(&at, jsontree.Parse(string(extra.Content)))
	}
	if strings.HasPrefix(o.Kind, "mayfly_") && content.Member("carrying").Text == "true" {
		visit(leaf{position: position{path: []pathPart{{name: statefile.Private}}}, isCarried: true})
	}
	for _, key := range statefile.StringKeys(o.Address) {
		visit(leaf{position: position{path: []pathPart{{name: instanceKey}}}, text: key, isString: true})
	}
}

func (w walker) object(o *statefile.Object, content jsontree.Value) {
	if content.Kind == jsontree.Null {
		return
	}
	root := position{path: make([]pathPart, 0, 8), label: detect.Label{Name: o.Kind}, marks: o.Marks}
	switch {
	case o.Layout == statefile.SingleValue || content.Kind != jsontree.Object:
		at := w.member(&root, "value", true)
		at.marks, at.label = o.Marks, detect.Label{Name: o.Address[strings.LastIndexByte(o.Address, '.')+1:]}
		w.value(&at, content)
	case o.Layout == statefile.FlatAttributes:
		w.flat(root, content)
	default:
		w.members(&root, content, true)
	}
}

// valueAt follows names through objects, and through the first block of a list.
func valueAt(value jsontree.Value, names []string) jsontree.Value {
	for _, name := range names {
		if value.Kind == jsontree.Array && len(value.Items) > 0 {
			value = value.Items[0]
		}
		value = unwrap(value.Member(name), nil)
	}
	return value
}

// isConfigured reports whether a plan's configuration sets an attribute, or does not say.
func isConfigured(o *statefile.Object, names []string) bool {
	return o.Block == nil || valueAt(jsontree.Parse(string(o.Block.Content)), names).Kind != jsontree.Null
}

// instanceKey is the attribute under which a secret in an object's address is reported.
const instanceKey = "(key)"

func (w walker) value(at *position, value jsontree.Value) {
	switch value = unwrap(value, at.marks); value.Kind {
	case jsontree.Array:
		var next position
		for i, element := range value.Items {
			next = at.element(strconv.Itoa(i))
			next.label = at.label.Item(value, i)
			w.value(&next, element)
		}
	case jsontree.Object:
		// A block is stored as a list of objects, and a map as an object.
		w.members(at, value, at.path[len(at.path)-1].isIndex)
	case jsontree.Bool:
		// A boolean is no secret, even with a mark.
		if w.isUnknowns && value.Text == "true" {
			w.visit(leaf{position: *at, isUnknown: true})
		}
	default:
		if value.Text != "" {
			w.visit(leaf{position: *at, text: value.Text, isString: value.Kind == jsontree.String, isReference: value.Kind == reference})
		}
	}
}

func (w walker) members(at *position, object jsontree.Value, isBlock bool) {
	var next position
	for i, member := range object.Items {
		isUnset := member.Text == "" && len(member.Items) == 0
		if isUnset && len(at.path) == 0 {
			continue
		}
		next = w.member(at, member.Key, isBlock)
		if len(at.path) > 0 && !w.isUnknowns {
			key := position{path: next.path, verdict: verdict{fix: next.verdict.fix, caveat: next.verdict.caveat}}
			// With no value under it to report, a key of a secret map may be the secret itself.
			if (at.marks.All() || at.verdict.secret) && isEmpty(member) && detect.LooksGenerated(member.Key) {
				key.marks, key.verdict = at.marks, next.verdict
			}
			w.visit(leaf{position: key, text: member.Key, isString: true})
		}
		next.label = at.label.Item(object, i)
		w.value(&next, member)
	}
}

// isEmpty reports whether a value has no leaf to visit, other than keys.
func isEmpty(value jsontree.Value) bool {
	isBlank := value.Text == "" || value.Kind == jsontree.Bool
	return isBlank && !slices.ContainsFunc(value.Items, func(item jsontree.Value) bool { return !isEmpty(item) })
}

func (w walker) flat(root position, object jsontree.Value) {
	for _, member := range object.Items {
		isLength := strings.HasSuffix(member.Key, ".#") || strings.HasSuffix(member.Key, ".%")
		// A boolean is stored as a string here.
		if isLength || member.Text == "true" || member.Text == "false" {
			continue
		}
		at := root
		for name := range strings.SplitSeq(member.Key, ".") {
			if _, err := strconv.Atoi(name); err == nil {
				at = at.element(name)
			} else {
				at = w.member(&at, name, len(at.path) == 0 || at.path[len(at.path)-1].isIndex)
			}
		}
		w.value(&at, member)
	}
}

func (p *position) element(index string) position {
	return position{append(p.path, pathPart{name: index, isIndex: true}), p.label, p.marks.At(index), p.verdict}
}

func (w walker) member(at *position, name string, isAttribute bool) position {
	found := w.rules.about(attributeName{at.attribute().name, name, isAttribute})
	// What the table says of a map holds for its entries. A block's attributes each have their own say.
	if found == (verdict{}) && !isAttribute {
		found = at.verdict
	}
	if found.fix == "" {
		found.fix, found.caveat = at.verdict.fix, at.verdict.caveat
	}
	label := detect.Label{Name: name, Parent: at.label.Name}
	return position{append(at.path, pathPart{name: name, isAttribute: isAttribute}), label, at.marks.At(name), found}
}

// unwrap removes the {"value", "type"} in which a state file keeps an attribute
// of any type. The paths of marks go straight to the value.
func unwrap(value jsontree.Value, m *statefile.Marks) jsontree.Value {
	if len(value.Items) != 2 || value.Items[0].Key != "value" && value.Items[1].Key != "value" {
		return value
	}
	t := value.Member("type")
	// A real object can look like a wrapped string too, and then its marks name its members.
	isSimple := slices.Contains([]string{"string", "number", "bool"}, t.Text) && !m.Partial()
	isComplex := len(t.Items) > 1 && slices.Contains([]string{"object", "map", "list", "set", "tuple"}, t.Items[0].Text)
	if isSimple || isComplex {
		return value.Member("value")
	}
	return value
}

// reference is the kind that withoutWrappers gives to an address that an expression refers to.
const reference jsontree.Kind = -1

// withoutWrappers turns a configured block into the constants that it spells out, and the addresses that it refers to.
func withoutWrappers(expression jsontree.Value) jsontree.Value {
	for i, item := range expression.Items {
		if item.Key == "constant_value" {
			item.Key = expression.Key
			return item
		}
		expression.Items[i] = withoutWrappers(item)
	}
	if len(expression.Items) == 1 && expression.Member("references").Kind == jsontree.Array {
		expression.Kind, expression.Items = jsontree.Array, expression.Items[0].Items
	} else if expression.Kind == jsontree.String {
		expression.Kind = reference
	}
	return expression
}
