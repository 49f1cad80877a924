package sink

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func TestKeyOfAModelOwesNothingToItsSecret(t *testing.T) {
	keyOf := func(name, secret string) uint64 {
		text, data := tftypes.NewValue(tftypes.String, secret), tftypes.Map{ElementType: tftypes.String}
		model := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, "value_wo": tftypes.String, "data_wo": data}}
		return sumOfStrings(tftypes.NewValue(model, map[string]tftypes.Value{
			"name": tftypes.NewValue(tftypes.String, name), "value_wo": text, "data_wo": tftypes.NewValue(data, map[string]tftypes.Value{"key": text}),
		}))
	}
	if keyOf("db", "one") != keyOf("db", "two") {
		t.Error("the key depends on a write-only argument")
	}
	if keyOf("db", "one") == keyOf("app", "one") {
		t.Error("two objects have one key")
	}
}
