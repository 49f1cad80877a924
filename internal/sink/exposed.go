package sink

import (
	"bytes"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/tool/audit/detect"
)

// A moved value is exposed for as long as older copies of the state open it. A new host or user does not end that.

// valueChanged records that some keys have new values. The sink stays exposed while a key of Private.Exposed has its old one.
// before and after are nil if they could not be read.
func (c *Common) valueChanged(at time.Time, private *Private, keys []string, before, after Values) {
	if c.Changed(at); !c.Exposed.ValueBool() || onlySettingsDiffer(before[OnlyKey], after[OnlyKey]) {
		return
	}
	if private.Exposed = without(private.Exposed, keys); len(private.Exposed) == 0 {
		c.Exposed = types.BoolValue(false)
	}
}

// SecretKeys leaves out the keys that are plainly settings.
func (v Values) SecretKeys() []string {
	return slices.DeleteFunc(v.keys(), func(key string) bool { return detect.IsSetting(key, string(v[key])) })
}

// onlySettingsDiffer reports whether a JSON object has secret members, and keeps each in its next version.
// Their names are a part of the value, so they cannot be saved and ticked off one by one as keys are.
func onlySettingsDiffer(before, after []byte) bool {
	old, current := MembersOf(before), MembersOf(after)
	secret := old.SecretKeys()
	return len(secret) > 0 && !slices.ContainsFunc(secret, func(key string) bool { return !bytes.Equal(old[key], current[key]) })
}
