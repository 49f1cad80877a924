package secrets

import "testing"

func TestWhichLabelsOfASecretAreOutOfDate(t *testing.T) {
	history := secretHistory{written: "ours", earlier: []string{"first", "second"}}
	for name, c := range map[string]struct {
		current, previous string
		want              bool
	}{
		"the write":      {"ours", "second", false},
		"before it":      {"second", "first", true},
		"long before it": {"", "", true},
		"a roll-back":    {"second", "ours", false},
		"a rotation":     {"theirs", "ours", false},
		"two rotations":  {"newest", "theirs", false},
	} {
		if history.shownBy(c.current, c.previous) == c.want || history.lagsIn(c.current, c.previous) != c.want {
			t.Errorf("%s is misjudged", name)
		}
	}
}
