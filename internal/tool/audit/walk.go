package audit

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// step is one part of the path from an object to a value.
type step struct {
	name    string
	isIndex bool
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
	path []step
	// label is the name that best says what the value is for.
	label string
	// isAttribute is false for a map's entries and a list's elements.
	isAttribute bool
	marks       *statefile.Marks
	verdict     verdict
}

func (p position) isMarked() bool {
	return p.marks.All()
}

// walker visits the leaves of one object.
type walker struct {
	rules *rules
	visit func(leaf)
}

// walk visits each non-empty leaf of an object, in no fixed order.
func walk(o *statefile.Object, table *lookup, visit func(leaf)) {
	content := statefile.Decode(o.Content)
	if o.Layout == statefile.Expressions {
		content = constantsOf(content)
	}
	w := walker{table.rulesFor(o.Kind, content), visit}
	root := position{path: make([]step, 0, 16), marks: o.Marks}
	members, isObject := content.(map[string]any)
	switch {
	case o.Layout == statefile.SingleValue || !isObject:
		at := w.member(root, "value", true)
		at.marks, at.label = o.Marks, o.Address[strings.LastIndexByte(o.Address, '.')+1:]
		w.value(at, content)
	case o.Layout == statefile.FlatAttributes:
		w.flat(root, members)
	default:
		w.members(root, members, true)
	}

	for name, raw := range o.Extras {
		if raw != nil {
			walker{&rules{}, visit}.value(position{path: []step{{name: name}}}, statefile.Decode(raw))
		}
	}
	if strings.Contains(o.Address, `"`) {
		for _, quoted := range patterns().quoted.FindAllString(o.Address, -1) {
			visit(leaf{position: position{path: []step{{name: "(key)"}}}, text: unquoteKey(quoted), isString: true})
		}
	}
}

func (w walker) value(at position, value any) {
	switch value := unwrap(value, at.marks).(type) {
	case string:
		if value != "" {
			w.visit(leaf{at, value, true})
		}
	case json.Number:
		w.visit(leaf{at, value.String(), false})
	case bool:
		w.visit(leaf{at, strconv.FormatBool(value), false})
	case []any:
		for i, element := range value {
			w.value(at.element(strconv.Itoa(i)), element)
		}
	case map[string]any:
		// A block is stored as a list of objects, and a map as an object.
		w.members(at, value, at.path[len(at.path)-1].isIndex)
	}
}

func (w walker) members(at position, members map[string]any, isBlock bool) {
	for key, value := range members {
		next := w.member(at, key, isBlock)
		if len(at.path) > 0 {
			w.visit(leaf{position: position{path: next.path, verdict: verdict{fix: next.verdict.fix}}, text: key, isString: true})
		}
		// In {name = "DB_HOST", value = "..."}, the name says what the value is.
		if key == "value" {
			if name, ok := members["name"].(string); ok {
				next.label = name
			}
		}
		w.value(next, value)
	}
}

func (w walker) flat(root position, members map[string]any) {
	for dotted, value := range members {
		if strings.HasSuffix(dotted, ".#") || strings.HasSuffix(dotted, ".%") {
			continue // These are the lengths of lists and maps.
		}
		at := root
		for name := range strings.SplitSeq(dotted, ".") {
			if _, err := strconv.Atoi(name); err == nil {
				at = at.element(name)
			} else {
				at = w.member(at, name, len(at.path) == 0 || at.path[len(at.path)-1].isIndex)
			}
		}
		// A boolean is stored as a string here.
		if value != "true" && value != "false" {
			w.value(at, value)
		}
	}
}

func (p position) element(index string) position {
	p.path, p.marks, p.isAttribute = append(p.path, step{index, true}), p.marks.At(index), false
	return p
}

func (w walker) member(at position, name string, isAttribute bool) position {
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
	return position{append(at.path, step{name: name}), name, isAttribute, at.marks.At(name), found}
}

// unwrap removes the {"value", "type"} in which a state file keeps an attribute
// of any type. The paths of marks go straight to the value.
func unwrap(value any, m *statefile.Marks) any {
	wrapper, _ := value.(map[string]any)
	if len(wrapper) != 2 {
		return value
	}
	inner, hasValue := wrapper["value"]
	isType := false
	switch t := wrapper["type"].(type) {
	case string:
		// A real object can look like this too, and then its marks name its members.
		isType = (t == "string" || t == "number" || t == "bool") && !m.Partial()
	case []any:
		isType = len(t) > 1 && slices.Contains([]any{"object", "map", "list", "set", "tuple"}, t[0])
	}
	if hasValue && isType {
		return inner
	}
	return value
}

// constantsOf turns a configured block into the values that it spells out.
func constantsOf(expression any) any {
	switch expression := expression.(type) {
	case []any:
		for i, block := range expression {
			expression[i] = constantsOf(block)
		}
		return expression
	case map[string]any:
		if value, ok := expression["constant_value"]; ok {
			return value
		}
		for name, argument := range expression {
			expression[name] = constantsOf(argument)
		}
		return expression
	}
	// Any other string is a reference.
	return nil
}

// unquoteKey reads an instance key out of an address.
func unquoteKey(quoted string) string {
	key, err := strconv.Unquote(quoted)
	if err != nil {
		key = strings.Trim(quoted, `"`)
	}
	return strings.ReplaceAll(strings.ReplaceAll(key, "$${", "${"), "%%{", "%{")
}
