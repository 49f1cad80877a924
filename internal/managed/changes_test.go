package managed

import "testing"

func TestChangesKnowOnlyWhatAWriteBroughtIn(t *testing.T) {
	var changes Changes
	changes.Wrote(
		map[string][]byte{"json": []byte(`{"a":"rotated","b":"kept"}`), "added": []byte("first"), "removed": nil},
		map[string][]byte{"json": []byte(`{"a":"former","b":"kept"}`), "removed": []byte("gone")})
	for value, want := range map[string]bool{"rotated": true, "first": true, "kept": false, "former": false, "gone": false, "other": false} {
		if changes.Brought([]byte(value)) != want {
			t.Errorf("%s: want %t", value, want)
		}
	}
}
