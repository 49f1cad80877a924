package sink

import (
	"encoding/base64"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// entries returns a map's elements; one that is unknown is "".
func entries(m types.Map) map[string]string {
	all := map[string]string{}
	for key, element := range m.Elements() {
		if text, ok := element.(types.String); ok {
			all[key] = text.ValueString()
		}
	}
	return all
}

// mapOrNull gives null for no entries, as an omitted argument would be.
func mapOrNull(all map[string]string) types.Map {
	if len(all) == 0 {
		return types.MapNull(types.StringType)
	}
	return mapOf(all)
}

func mapOf(all map[string]string) types.Map {
	elements := map[string]attr.Value{}
	for key, value := range all {
		elements[key] = types.StringValue(value)
	}
	return types.MapValueMust(types.StringType, elements)
}

func stringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

// refreshDeclared reads back only the labels, annotations or tags that state
// has. The rest are other writers', and must cause no diff.
func refreshDeclared(declared types.Map, live map[string]string) types.Map {
	if declared.IsNull() {
		return declared
	}
	found := map[string]string{}
	for key := range declared.Elements() {
		if value, ok := live[key]; ok {
			found[key] = value
		}
	}
	return mapOf(found)
}

// changes returns what to set, and as nil what to remove, so that live has the
// planned entries and none that was dropped from the prior ones.
func changes(live, prior, planned map[string]string) map[string]*string {
	all := map[string]*string{}
	for key := range prior {
		if _, present := live[key]; present {
			all[key] = nil
		}
	}
	for key, value := range planned {
		if have, present := live[key]; present && have == value {
			delete(all, key)
		} else {
			all[key] = &value
		}
	}
	return all
}

// decodeBase64 takes a write-only argument that holds bytes.
func decodeBase64(text string) ([]byte, bool) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return decoded, err == nil
}

func pinAttribute(of string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true,
		MarkdownDescription: "Pins " + of + ": it is written on create and when this changes, and never compared. " +
			"Any string or number. Use it for a value that differs on every run, such as a generated password.",
	}
}
