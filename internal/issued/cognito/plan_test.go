package cognito

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// arguments makes a model from words such as "generate pin=1". A value of "?" is unknown.
func arguments(words string) *model {
	m := &model{}
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		text, truth := types.StringValue(value), types.BoolValue(value != "false")
		if value == "?" {
			text, truth = types.StringUnknown(), types.BoolUnknown()
		}
		if name == "generate" {
			m.Generate = truth
		} else {
			*map[string]*types.String{"pin": &m.Pin, "pool": &m.PoolID, "region": &m.Region, "current": &m.CurrentID, "previous": &m.PreviousID}[name] = text
		}
	}
	return m
}

func TestWhichChangesReplaceTheClient(t *testing.T) {
	for _, c := range []struct {
		has         origin
		prior, plan string
		replaces    bool
	}{
		{public, "pool=a", "pool=b", true},
		{public, "pool=a", "pool=?", true},
		{generated, "generate region=a", "generate region=?", false},
		{public, "", "generate=false", false},
		{public, "generate=false", "", false},
		{public, "", "generate", true},
		{public, "", "generate=?", true},
		{public, "", "pin=1", true},
		{public, "", "pin=?", true},
		{generated, "generate", "", true},
		{generated, "generate", "generate=?", true},
		{generated, "generate", "pin=1", false},
		{generated, "generate", "pin=?", false},
		{generated, "generate", "generate=? pin=1", false},
		{supplied, "pin=1", "pin=2", false},
		{supplied, "pin=1", "pin=?", false},
		{supplied, "pin=1", "", true},
		{supplied, "pin=1", "generate", true},
		// A refresh has found the secret deleted, and forgotten the pin.
		{supplied, "", "pin=1", false},
		{supplied, "", "", false},
		{found, "generate", "", false},
		{found, "", "generate", false},
		{found, "generate", "pin=1", false},
		{found, "generate", "generate=false", true},
		{unchecked, "", "generate", false},
		{unchecked, "pool=a", "pool=b", true},
	} {
		if got := replacedBy(arguments(c.plan), arguments(c.prior), c.has); (len(got) > 0) != c.replaces {
			t.Errorf("a %s client, from %q to %q, is replaced by %v", c.has, c.prior, c.plan, got)
		}
	}
}

func TestOnlyRecordedAndOriginalSecretsAreOurs(t *testing.T) {
	for _, c := range []struct {
		live          string
		originalShown bool
		recorded      string
		want          keyring
	}{
		{"a", true, "", keyring{current: "a", original: "a"}},
		{"b", false, "", keyring{foreign: []string{"b"}}},
		{"a x", true, "", keyring{current: "a", original: "a", foreign: []string{"x"}}},
		{"a b", true, "current=b previous=a", keyring{current: "b", previous: "a", original: "a"}},
		{"a", true, "previous=a", keyring{previous: "a", original: "a"}},
		{"b x", false, "current=b previous=a", keyring{current: "b", foreign: []string{"x"}}},
		{"x", false, "current=b", keyring{foreign: []string{"x"}}},
	} {
		if got := sortSecrets(strings.Fields(c.live), c.originalShown, arguments(c.recorded)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q with %q recorded: got %+v, want %+v", c.live, c.recorded, got, c.want)
		}
	}
}

func TestANumberIsToldFromAPinThatIsKeptByHand(t *testing.T) {
	for pin, want := range map[string]bool{
		"1790000000": true, "1800000900": true, "1": false, "20270101": false, "2027010101": false, "2027-01-01T00:00:00Z": false, "": false,
	} {
		if isNumber(pin, time.Unix(1_800_000_000, 0)) != want {
			t.Errorf("%q: want %t", pin, want)
		}
	}
}
