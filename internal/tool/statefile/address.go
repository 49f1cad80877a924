package statefile

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-mayfly/internal/tool/jsontree"
)

// instanceKey is compiled on first use, so that it costs the provider's start nothing.
var instanceKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(?:"(?s:[^"\\]|\\.)*"|[^\]"]*)\]`) })

// ReplaceKeys returns an address with each instance key, brackets included, replaced by what a function returns for it.
func ReplaceKeys(address string, replace func(bracketed string) string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey().ReplaceAllStringFunc(address, replace)
}

// BlockOf returns an address without its instance keys.
func BlockOf(address string) string {
	return ReplaceKeys(address, func(string) string { return "" })
}

// StringKeys returns the instance keys of an address that are strings, without their quotes and escapes.
func StringKeys(address string) (keys []string) {
	if !strings.Contains(address, `"`) {
		return nil
	}
	for _, bracketed := range instanceKey().FindAllString(address, -1) {
		if quoted := bracketed[1 : len(bracketed)-1]; strings.HasPrefix(quoted, `"`) {
			key, err := strconv.Unquote(quoted)
			if err != nil {
				key = strings.Trim(quoted, `"`)
			}
			keys = append(keys, strings.ReplaceAll(strings.ReplaceAll(key, "$${", "${"), "%%{", "%{"))
		}
	}
	return keys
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
func indexOf(raw json.RawMessage) string {
	switch key := jsontree.Parse(string(raw)); key.Kind {
	case jsontree.Number:
		return "[" + key.Text + "]"
	case jsontree.String:
		return "[" + strings.ReplaceAll(strings.ReplaceAll(strconv.Quote(key.Text), "${", "$${"), "%{", "%%{") + "]"
	default:
		return ""
	}
}
