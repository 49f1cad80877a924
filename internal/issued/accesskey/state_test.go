package accesskey

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

func TestStateFollowsTheKeyThatTheSecretHolds(t *testing.T) {
	for name, c := range map[string]struct {
		keys         []string
		held         string
		id, previous string
		rotated      bool
	}{
		"no change":                      {[]string{"old", "current"}, "current", "current", "old", false},
		"the previous key was deleted":   {[]string{"current"}, "current", "current", "", false},
		"the current key was deleted":    {[]string{"old"}, "current", "current", "old", false},
		"a roll-back":                    {[]string{"old", "current"}, "old", "old", "current", false},
		"a roll-back past a deleted key": {[]string{"old"}, "old", "old", "", false},
		"an unrecorded rotation":         {[]string{"current", "new"}, "new", "new", "current", true},
		"an unrecorded repair":           {[]string{"old", "new"}, "new", "new", "old", true},
		"a stranger's key is not taken":  {[]string{"current", "theirs"}, "current", "current", "", false},
		"another user's key is held":     {[]string{"old", "current"}, "theirs", "current", "old", false},
	} {
		state := model{SecretID: types.StringValue("it"), ID: types.StringValue("current"), PreviousID: types.StringValue("old")}
		var keys keyList
		for _, id := range c.keys {
			keys = append(keys, key{id: id})
		}
		rotated := state.follow(keys, c.held, time.Now())
		if state.ID.ValueString() != c.id || state.PreviousID.ValueString() != c.previous || rotated != c.rotated {
			t.Errorf("%s: got %s, %s, %t", name, state.ID, state.PreviousID, rotated)
		}
	}
}

func TestSMTPPassword(t *testing.T) {
	if got := smtpPassword("made-up/secret+key", "eu-west-1"); got != "BGiTWHlgjO8hFaw74f39aoMjmjHfXa7PgA2aGJd3QHOs" {
		t.Errorf("got %s", got)
	}
}
