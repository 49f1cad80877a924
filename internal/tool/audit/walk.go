package audit

import (
	"cmp"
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

// leaf is one string, number or boolean in an object, or one key.
type leaf struct {
	position
	text     string
	isString bool
}

// position is where a walk stands, and what is known of the values there.
type position struct {
	// path is shared with later leaves: clone it to keep it.
	path    []pathPart
	label   detect.Label
	marks   *statefile.Marks
	verdict verdict
}

// isAttribute is false for a map's entries and a list's elements.
func (p *position) isAttribute() bool {
	return p.path[len(p.path)-1].isAttribute
}

// walker visits the leaves of one object.
type walker struct {
	rules *rules
	visit func(leaf)
}

// walk visits each non-empty leaf of an object.
func walk(o *statefile.Object, table *lookup, visit func(leaf)) {
	root := position{path: make([]pathPart, 0, 8), label: detect.Label{Name: o.Kind}, marks: o.Marks}
	jsontree.Read(string(o.Content), func(content jsontree.Value) {
		if o.Layout == statefile.Expressions {
			content = constantsOf(content)
		}
		w := walker{table.rulesFor(o.Kind, content), visit}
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
	})

	for _, extra := range o.Extras {
		jsontree.Read(string(extra.Content), func(content jsontree.Value) {
			said := table.rulesFor(o.Kind, jsontree.Value{}).about(attributeName{name: extra.Name, isAttribute: true})
			walker{&rules{}, visit}.value(&position{path: []pathPart{{name: extra.Name}}, verdict: said}, content)
		})
	}
	for key := range instanceKeys(o.Address) {
		visit(leaf{position: position{path: []pathPart{{name: instanceKey}}}, text: key, isString: true})
	}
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
	default:
		if value.Text != "" {
			w.visit(leaf{*at, value.Text, value.Kind == jsontree.String})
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
		if len(at.path) > 0 {
			key := position{path: next.path, verdict: verdict{fix: next.verdict.fix}}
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
	return value.Text == "" && !slices.ContainsFunc(value.Items, func(item jsontree.Value) bool { return !isEmpty(item) })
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
	parent := ""
	for _, s := range slices.Backward(at.path) {
		if !s.isIndex {
			parent = s.name
			break
		}
	}
	found := w.rules.about(attributeName{parent, name, isAttribute})
	// What the table says of a map holds for its entries. A block's attributes each have their own say.
	if found == (verdict{}) && !isAttribute {
		found = at.verdict
	}
	found.fix = cmp.Or(found.fix, at.verdict.fix)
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

// constantsOf turns a configured block into the values that it spells out.
func constantsOf(expression jsontree.Value) jsontree.Value {
	for i, item := range expression.Items {
		if item.Key == "constant_value" {
			item.Key = expression.Key
			return item
		}
		expression.Items[i] = constantsOf(item)
	}
	expression.Text = "" // Any other string is a reference.
	return expression
}
