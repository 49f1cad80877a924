package secretmap

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// DecodeYAML flattens a mapping's top level: scalars as they were typed,
// anything else as compact JSON, nulls left out.
func DecodeYAML(text string) (map[string]string, error) {
	text, err := prepare(text)
	if err != nil {
		return nil, err
	}
	root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	if _, err := (anchored{}).check(root, 0); err != nil {
		return nil, err
	}
	values := map[string]string{}
	eachMember(root, map[string]bool{}, func(key string, value *yaml.Node) {
		switch {
		case isNull(value):
		case value.Kind == yaml.ScalarNode:
			values[key] = value.Value
		default:
			var compact bytes.Buffer
			writeJSON(&compact, value)
			values[key] = compact.String()
		}
	})
	return values, nil
}

// eachMember visits a mapping's members in order, less those whose key is taken.
// Its own members win over merged ones, and an earlier merge over a later one.
func eachMember(mapping *yaml.Node, taken map[string]bool, visit func(key string, value *yaml.Node)) {
	wins := make([]bool, len(mapping.Content))
	for i := 0; i < len(mapping.Content); i += 2 {
		if key := resolved(mapping.Content[i]); !isMerge(key) {
			wins[i], taken[key.Value] = !taken[key.Value], true
		}
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		switch key, value := resolved(mapping.Content[i]), resolved(mapping.Content[i+1]); {
		case isMerge(key):
			for _, source := range mergeSources(value) {
				eachMember(resolved(source), taken, visit)
			}
		case wins[i]:
			visit(key.Value, value)
		}
	}
}

// mergeSources returns what a "<<" key names: one node, or each of a list.
func mergeSources(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

func writeJSON(out *bytes.Buffer, node *yaml.Node) {
	separator := ""
	switch {
	case node.Kind == yaml.MappingNode:
		out.WriteByte('{')
		eachMember(node, map[string]bool{}, func(key string, value *yaml.Node) {
			out.WriteString(separator)
			writeJSONString(out, key)
			out.WriteByte(':')
			writeJSON(out, value)
			separator = ","
		})
		out.WriteByte('}')
	case node.Kind == yaml.SequenceNode:
		out.WriteByte('[')
		for _, item := range node.Content {
			out.WriteString(separator)
			writeJSON(out, resolved(item))
			separator = ","
		}
		out.WriteByte(']')
	case isNull(node):
		out.WriteString("null")
	case isJSONLiteral(node):
		out.WriteString(node.Value)
	default:
		writeJSONString(out, node.Value)
	}
}

// isJSONLiteral reports whether a scalar is a number or a boolean that JSON
// spells the same way. Others, such as 012345, keep their spelling as strings.
func isJSONLiteral(scalar *yaml.Node) bool {
	if isPlain := scalar.Style == 0; !isPlain && scalar.Tag != "!!int" && scalar.Tag != "!!float" && scalar.Tag != "!!bool" {
		return false
	}
	text := scalar.Value
	return text == "true" || text == "false" || (only(text, digits+"+-.eE") && json.Valid([]byte(text)))
}

func writeJSONString(out *bytes.Buffer, text string) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string cannot fail.
	out.Truncate(out.Len() - len("\n"))
}

// resolved returns the node that an alias stands for, or any other node itself.
func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

func isMerge(key *yaml.Node) bool {
	return key.Tag == "!!merge"
}
