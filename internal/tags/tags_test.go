package tags

import (
	"fmt"
	"testing"
)

func TestEnvironmentAddsToTheBlock(t *testing.T) {
	t.Setenv("TF_AWS_DEFAULT_TAGS_Team", "all")
	t.Setenv("TF_AWS_DEFAULT_TAGS_Cost", "a=b")
	t.Setenv("TF_AWS_IGNORE_TAGS_KEYS", "one, two,")
	t.Setenv("TF_AWS_IGNORE_TAGS_KEY_PREFIXES", "scan:,")
	policy := Policy{Defaults: map[string]string{"Team": "shop"}, IgnoredKeys: []string{"three"}}.WithEnvironment()
	own := map[string]string{"one": "", "two": "", "three": "", "scan:by": "", "scan": "kept"}
	if got := fmt.Sprint(policy.All(own)); got != "map[Cost:a=b Team:shop scan:kept]" {
		t.Errorf("got %s", got)
	}
}
