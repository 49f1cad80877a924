package secrets

import (
	"flag"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-mayfly/internal/secretmap"
)

func TestEditKeepsOtherMembersAsTheyWere(t *testing.T) {
	before, err := parseDocument("\ufeff" + `{ "z": 1.50, "port": 5432, "n": null, "o": {"b": [1e3]}, "old": "x", "pw": "a" }`)
	if err != nil {
		t.Fatal(err)
	}
	after, unfit := before.with(map[string]*string{"pw": new(`<&">`), "port": new("5432"), "old": nil, "absent": nil, "b": new("true"), "a": new("")})
	const want = `{"z":1.50,"port":5432,"n":null,"o":{"b": [1e3]},"pw":"<&\">","a":"","b":"true"}`
	if unfit != nil || after.text() != want {
		t.Errorf("got %s, %v", after.text(), unfit)
	}
	if before.values["pw"] != "a" || !strings.Contains(before.text(), `"old":"x","pw":"a"`) {
		t.Errorf("the original changed to %s", before.text())
	}
}

func TestEditThatDoesNotFitIsRefused(t *testing.T) {
	empty := document{values: map[string]string{}}
	room := MaxSize - len(`{"k":""}`)
	for value, fits := range map[string]bool{strings.Repeat("x", room): true, strings.Repeat("x", room+1): false, "\xff": false} {
		if _, unfit := empty.with(map[string]*string{"k": &value}); (unfit == nil) != fits {
			t.Errorf("a value of %d bytes: %v", len(value), unfit)
		}
	}
}

func TestEditedDocumentReadsBackAsItsValues(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	rapid.Check(t, func(t *rapid.T) {
		current := document{values: map[string]string{}}
		for range 3 {
			current, _ = current.with(rapid.MapOf(rapid.StringN(0, 2, -1), rapid.Ptr(rapid.String(), true)).Draw(t, "changes"))
			if read, err := secretmap.DecodeJSON(current.text()); err != nil || !maps.Equal(read, current.values) {
				t.Fatalf("%s reads as %v, %v", current.text(), read, err)
			}
		}
	})
}
