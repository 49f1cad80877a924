package detect

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/jsontree"
)

// eachInJSON visits every value of a JSON document with its label, and reports whether text is one.
func eachInJSON(text string, visit func(Label, jsontree.Value)) bool {
	if trimmed := strings.TrimSpace(text); trimmed == "" || strings.IndexByte(`{["`, trimmed[0]) < 0 {
		return false
	}
	var each func(Label, jsontree.Value)
	each = func(label Label, value jsontree.Value) {
		visit(label, value)
		for i, item := range value.Items {
			each(label.Item(value, i), item)
		}
	}
	root := jsontree.Parse(text)
	each(Label{}, root)
	return root.Kind != jsontree.Null
}

// Item returns the label of one item of the array or object that l is the label of.
func (l Label) Item(container jsontree.Value, i int) Label {
	if container.Kind == jsontree.Array {
		if i > 0 && isFlag(container.Items[i-1].Text) {
			return Label{Name: container.Items[i-1].Text}
		}
		if i == 1 && len(container.Items) == 2 && isCustomHeader(container.Items[0].Text) {
			return Label{Name: container.Items[0].Text, Loose: true}
		}
		if name, found := nameInHelmSet(container, i); found {
			return Label{Name: name}
		}
		l.Loose = true
		return l
	}
	key := container.Items[i].Key
	if prefix, isValue := cutValue(key); isValue || key == "text" {
		if name, found := nameBeside(container, prefix); found && slices.Contains(comparands, key) && key != "match" {
			return Label{Name: name, Parent: "header", Loose: true}
		} else if found {
			return Label{Name: name, Parent: l.Name, isPaired: true}
		}
	}
	if key == "data" && container.Member("kind").Text == "Secret" {
		key = "stringData"
	}
	return l.member(key)
}

// nameInHelmSet finds the name of a pair that helm is given in two settings, "env[0].name" and "env[0].value".
func nameInHelmSet(settings jsontree.Value, i int) (name string, found bool) {
	const most = 256
	if pair, isValue := strings.CutSuffix(settings.Items[i].Member("name").Text, "].value"); isValue && len(settings.Items) <= most {
		for _, setting := range settings.Items {
			if setting.Member("name").Text == pair+"].name" {
				return setting.Member("value").Text, true
			}
		}
	}
	return "", false
}

// member returns the label of a member. One called "value" or the like goes by the name of what holds it.
func (l Label) member(key string) Label {
	switch key {
	case "value", "Value", "values", "default", "Default", "defaultValue", "constant_value", "plaintext", "literal", "list", "exact":
		return Label{Name: l.Name, Parent: l.Parent}
	}
	return Label{Name: key, Parent: l.Name}
}

func isFlag(text string) bool {
	return len(text) > 1 && text[0] == '-' && all(text, inName)
}

// cutValue recognises the second half of a name and value pair, such as "ParameterValue", and returns its first word.
func cutValue(key string) (prefix string, isValue bool) {
	if slices.Contains(comparands, key) {
		return "", true
	}
	if prefix, isValue = cutSuffixFold(strings.TrimSuffix(key, "s"), "value"); isValue {
		if isOneOf(prefix, "plaintext_", "insecure_", "string_", "string", "secure_", "secure", "default_") {
			prefix = ""
		}
	}
	return prefix, isValue
}

// comparands are the members of a firewall's or a router's rule that say what a header must be.
var comparands = []string{
	"search_string", "SearchString", "target_string", "regex_string", "RegexString", "match_values", "matchValues",
	"match", "exact_match", "prefix_match", "string_match",
}

// cutName recognises the first half of a name and value pair.
func cutName(key string) (prefix string, isName bool) {
	if key == "header" || key == "Header" || key == "selector" {
		return "", true
	}
	if prefix, isName = cutSuffixFold(key, "name"); !isName {
		prefix, isName = cutSuffixFold(key, "key")
	}
	return prefix, isName
}

func cutSuffixFold(text, suffix string) (string, bool) {
	at := len(text) - len(suffix)
	if at < 0 || text[at]|0x20 != suffix[0] || !strings.EqualFold(text[at:], suffix) {
		return "", false
	}
	return text[:at], true
}

// nameBeside finds the name of a pair. It is empty if the pair says that its value only points to a secret.
func nameBeside(pair jsontree.Value, prefix string) (name string, found bool) {
	const most = 64 // A larger object is a map, and searching it for each entry would not be linear.
	for _, item := range pair.Items[:min(len(pair.Items), most)] {
		if item.Kind != jsontree.String {
			if isOneOf(item.Key, "field_to_match", "FieldToMatch", "match_variables") {
				return matchedField(item), true
			}
			continue
		}
		if isOneOf(item.Text, "PARAMETER_STORE", "SECRETS_MANAGER") {
			return "", true // CodeBuild gives these types to a variable whose value is a secret's name.
		}
		own, isName := cutName(item.Key)
		isUsual := prefix == "" && !found && (isOneOf(own, "variable_", "secret_", "parameter_", "env_") || strings.Contains(own, "eader"))
		if isName && (own == prefix || isUsual) || item.Key == "label" && prefix == "" && !found {
			name, found = item.Text, true
		}
	}
	return name, found
}

// matchedField returns the name of the header, the cookie or the query argument that a firewall's rule looks at.
func matchedField(field jsontree.Value) (name string) {
	if isOneOf(field.Key, "", "name", "Name", "data", "selector") {
		name = field.Text
	}
	for _, item := range field.Items {
		name = cmp.Or(name, matchedField(item))
	}
	return name
}
