package sink

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/redact"
	"terraform-provider-mayfly/internal/secretmap"
)

// OnlyKey is the key of a sink that has a single value.
const OnlyKey = ""

// Values is content by key. It holds secrets: never format it.
type Values map[string][]byte

// MembersOf returns the members of a JSON object. Any other value has none.
func MembersOf(value []byte) Values {
	decoded, _ := secretmap.DecodeJSON(string(value))
	return ValuesOf(decoded)
}

// ValuesOf converts text by key.
func ValuesOf(members map[string]string) Values {
	values := Values{}
	for key, value := range members {
		values[key] = []byte(value)
	}
	return values
}

func (v Values) keys() []string {
	return slices.Sorted(maps.Keys(v))
}

// differingFrom returns the values that live lacks, or holds otherwise.
func (v Values) differingFrom(live Values) Values {
	differing := Values{}
	for key, value := range v {
		if have, present := live[key]; !present || value == nil || !bytes.Equal(have, value) {
			differing[key] = value
		}
	}
	return differing
}

// among returns those of the keys that v has.
func (v Values) among(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, present := v[key]
		return !present
	})
}

// Content is a configuration's write-only arguments, decoded.
type Content struct {
	Values      Values // a nil value is not known yet
	KeysUnknown bool
	// Null says that none of the write-only arguments has a value.
	Null bool
}

// Single is the content of a sink with one text value.
func Single(value types.String) Content {
	switch {
	case value.IsNull():
		return Content{Null: true}
	case value.IsUnknown():
		return Content{Values: Values{OnlyKey: nil}}
	}
	return Content{Values: Values{OnlyKey: append([]byte{}, value.ValueString()...)}}
}

func (c Content) keys() []string {
	return c.Values.keys()
}

func (c Content) known() bool {
	for _, value := range c.Values {
		if value == nil {
			return false
		}
	}
	return !c.KeysUnknown
}

// Map is a write-only argument that holds values by key.
type Map struct {
	Name    string
	Entries types.Map
	Base64  bool
}

const invalidContent = "Invalid content"

// Keyed is the content of a sink with maps. It reports each entry that cannot
// be written. keyProblem says what is wrong with a key, or returns "".
func Keyed(keyProblem func(string) string, diags *diag.Diagnostics, arguments ...Map) Content {
	c := Content{Values: Values{}, Null: true}
	for _, argument := range arguments {
		c.Null = c.Null && argument.Entries.IsNull()
		c.KeysUnknown = c.KeysUnknown || argument.Entries.IsUnknown()
		c.add(argument, keyProblem, diags)
	}
	return c
}

// add gives its errors no attribute path, since Terraform would quote the source line.
func (c *Content) add(argument Map, keyProblem func(string) string, diags *diag.Diagnostics) {
	var badKeys, null, notBase64, repeated []string
	elements := argument.Entries.Elements()
	for i, key := range slices.Sorted(maps.Keys(elements)) {
		element, _ := elements[key].(types.String)
		value, valid := append([]byte{}, element.ValueString()...), true
		if argument.Base64 {
			value, valid = DecodeBase64(element.ValueString())
		}
		_, taken := c.Values[key]
		switch problem := keyProblem(key); {
		case problem != "":
			badKeys = append(badKeys, fmt.Sprintf("Key %d of `%s`, in sorted order, %s.", i+1, argument.Name, problem))
		case taken:
			repeated = append(repeated, key)
		case element.IsNull():
			null = append(null, key)
		case element.IsUnknown():
			c.Values[key] = nil
		case !valid:
			notBase64 = append(notBase64, key)
		default:
			c.Values[key] = value
		}
	}

	if len(badKeys) > 1 {
		badKeys[0] += fmt.Sprintf(" In all, %d of its keys are invalid.", len(badKeys))
	}
	if len(badKeys) > 0 {
		diags.AddError(invalidContent, badKeys[0]+" An invalid key is not shown, since it may be a stray piece of a secret.\n\n"+
			"Rename the keys, or set `env_keys = true` where the map is read.")
	}
	if len(repeated) > 0 {
		diags.AddError(invalidContent, fmt.Sprintf("The key %s is in both `data_wo` and `%s`.\n\nKeep it in one.", ListKeys(repeated), argument.Name))
	}
	if len(null) > 0 {
		diags.AddError(invalidContent, fmt.Sprintf("The value of %s in `%s` is null.\n\n%s Correct the source, or leave the key out.", ListKeys(null), argument.Name, whyNull))
	}
	if len(notBase64) > 0 {
		diags.AddError(invalidContent, fmt.Sprintf("The value of %s in `%s` is not base64.\n\n"+
			"Use the source's base64 attribute, or put text in `data_wo`.", ListKeys(notBase64), argument.Name))
	}
}

const whyNull = "A source gives null for what is missing under `allow_missing`, for a public client's secret, " +
	"and for bytes that are not UTF-8 text, which only its base64 attribute can carry."

// DecodeBase64 takes a write-only argument that holds bytes.
func DecodeBase64(text string) ([]byte, bool) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return decoded, err == nil
}

// ListKeys quotes keys for a message.
func ListKeys(keys []string) string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = redact.Label(key)
	}
	return strings.Join(quoted, ", ")
}

// without returns the keys that are in none of the other lists.
func without(keys []string, others ...[]string) []string {
	excluded := map[string]bool{}
	for _, key := range slices.Concat(others...) {
		excluded[key] = true
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return excluded[key] })
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
