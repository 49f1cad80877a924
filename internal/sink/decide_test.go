package sink

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/stateformat"
)

// edit changes a situation in which a refreshed, tracking, whole Secret holds its one key.
type edit func(*situation)

func quietSituation() situation {
	content := func() Values { return Values{"password": []byte("a")} }
	owned := stateformat.OwnedKeys{Keys: []string{"password"}}
	return situation{
		kind: Kind{Pin: "pin", Scope: WholeObject, Keyed: true}, address: "here", refreshed: true,
		declared: declaration{Arguments: Arguments{Pins: Pins{types.StringNull()}, Common: &Common{}}, Content: Content{Values: content()}},
		prior:    &record{Private: Private{Mark: "ours", OwnedKeys: owned}, address: "here", pins: Pins{types.StringNull()}},
		live:     reading{presence: same, values: content()},
	}
}

func pins(prior, planned types.String) edit {
	return func(s *situation) {
		s.prior.pins, s.declared.Pins, s.Updates = Pins{prior}, Pins{planned}, !prior.Equal(planned)
	}
}

var (
	pinned     = pins(types.StringValue("1"), types.StringValue("1"))
	newPin     = pins(types.StringValue("1"), types.StringValue("2"))
	unknownPin = pins(types.StringValue("1"), types.StringUnknown())
	aFirstPin  = pins(types.StringNull(), types.StringValue("1"))
)

func differs(s *situation)      { s.declared.Values["password"] = []byte("b") }
func unknownValue(s *situation) { s.declared.Values["password"] = nil }
func otherKey(s *situation)     { s.declared.Values = Values{"token": []byte("b")} }
func keeps(s *situation)        { s.declared.KeepExisting = types.BoolValue(true) }
func overwrites(s *situation)   { s.declared.Overwrite = types.BoolValue(true) }
func updates(s *situation)      { s.Updates = true }
func noRefresh(s *situation)    { s.refreshed = false }
func immutable(s *situation)    { s.Immutable = path.Root("revision") }
func guest(s *situation)        { s.prior.Guest = true }
func moved(s *situation)        { s.prior.Move.Stage = seen }
func unreceived(s *situation)   { s.prior.Unreceived = true }
func null(s *situation)         { s.declared.Content = Content{Null: true} }
func sharing(s *situation)      { s.kind.Scope = SomeKeys }
func gone(s *situation)         { s.live = reading{presence: absent} }
func anothers(s *situation)     { s.live = reading{presence: another} }
func unknownName(s *situation)  { s.address = ""; s.Replace(path.Root("name"), false) }
func newType(s *situation)      { s.Replace(path.Root("type"), true) }
func newTarget(s *situation)    { s.address, s.Updates = "there", true }
func creates(s *situation) {
	s.prior, s.target = nil, reading{presence: another, values: s.live.values}
}
func marked(s *situation) { s.target.marks.Holder = "theirs" }

func newName(s *situation) {
	s.address, s.target = "there", reading{presence: absent}
	s.Replace(path.Root("name"), true)
}

func denied(s *situation) {
	s.prior.Stale, s.live = true, reading{unread: &fault.Error{Kind: fault.Denied}}
}

func due(s *situation) {
	s.prior.Due, s.declared.RotateAfter = "90d", types.StringValue("90d")
}

func oneJSONValue(s *situation) {
	s.kind = Kind{Scope: CurrentValue, KeysIn: func(value []byte) []string { return strings.Fields(string(value)) }}
	s.prior.Keys, s.declared.Values, s.live.values = nil, Values{OnlyKey: []byte("host")}, Values{OnlyKey: []byte("host password")}
}

// shown puts a decision's action into a word.
func shown(d decision) string {
	switch {
	case d.failure != nil:
		return "fail"
	case len(d.replace) > 0:
		return "replace"
	case d.needsReplacement:
		return "update or refuse"
	}
	return "in place"
}

func TestDecide(t *testing.T) {
	const madeAnew, differing, replacesLive = "may be made anew", "differs from its configuration", "replaces a live value"
	for _, c := range []struct {
		name      string
		edits     []edit
		action    string
		mayChange MayChange
		warnings  []string // a phrase of each summary, in order
	}{
		{"tracking, equal", nil, "in place", Nothing, nil},
		{"tracking, different", []edit{differs}, "in place", Value, []string{differing}},
		{"tracking, unknown", []edit{unknownValue}, "in place", Value, nil},
		{"tracking, any update compares again", []edit{updates}, "in place", Value, nil},
		{"tracking, denied", []edit{denied}, "in place", Identity, nil},
		{"tracking, a dropped key", []edit{otherKey}, "in place", Value, []string{differing, `removes "password"`}},
		{"tracking a generator", []edit{differs, func(s *situation) { s.generated = true }}, "in place", Value, []string{"fed by a generator", differing}},
		{"tracking one value that lacks a live member", []edit{oneJSONValue}, "in place", Value, []string{differing, `removes "password"`}},
		{"tracking, ignored", []edit{func(s *situation) { s.declared.ignored, s.declared.Values = true, nil }}, "in place", Nothing, nil},

		{"null, for an object that may have no keys", []edit{null}, "in place", Value, []string{differing, `removes "password"`}},
		{"null, for some keys", []edit{sharing, null}, "fail", Nothing, nil},

		{"pinned", []edit{pinned, differs}, "in place", Nothing, nil},
		{"pinned, denied", []edit{pinned, denied}, "in place", Nothing, nil},
		{"pinned, a setting makes a version", []edit{pinned, func(s *situation) { s.NewVersion = true }}, "in place", Version, nil},
		{"pinned, other keys", []edit{pinned, otherKey}, "fail", Nothing, nil},
		{"pinned, a key has gone", []edit{pinned, func(s *situation) { s.prior.Missing = s.prior.Keys }}, "in place", Nothing, []string{"key has gone"}},
		{"a new pin", []edit{newPin}, "in place", Value, nil},
		{"a new pin on one value that lacks a live member", []edit{oneJSONValue, newPin}, "in place", Value, []string{`removes "password"`}},
		{"due", []edit{pinned, due}, "in place", Value, []string{"due for rotation"}},
		{"due by another duration", []edit{pinned, due, func(s *situation) { s.prior.Due = "30d" }}, "in place", Nothing, nil},

		{"pinned, no receipt", []edit{pinned, unreceived}, "in place", Nothing, []string{"has no receipt"}},
		{"tracking, no receipt", []edit{unreceived}, "in place", Value, []string{"has no receipt"}},

		{"moved, equal", []edit{moved}, "in place", Nothing, nil},
		{"moved, different", []edit{moved, differs}, "fail", Nothing, nil},
		{"moved, different, perhaps the second plan", []edit{moved, differs, noRefresh}, "in place", Nothing, nil},
		{"moved, different, overwriting", []edit{moved, differs, overwrites}, "in place", Value, []string{differing}},
		{"moved, a dropped key", []edit{moved, otherKey}, "fail", Nothing, nil},
		{"moved, gone", []edit{moved, gone, overwrites}, "fail", Nothing, nil},
		{"moved, a new name", []edit{moved, newName}, "fail", Nothing, nil},
		{"moved, immutable, unknown", []edit{moved, immutable, unknownValue}, "in place", Nothing, nil},
		{"moved, immutable, unknown, overwriting", []edit{moved, immutable, unknownValue, overwrites}, "update or refuse", Value, nil},
		{"moved, immutable, different, overwriting", []edit{moved, immutable, differs, overwrites}, "replace", Place, []string{differing}},

		{"a first pin", []edit{aFirstPin, differs}, "in place", Value, []string{replacesLive}},
		{"a first pin after an import", []edit{aFirstPin, differs, func(s *situation) { s.prior.Adopted = true }}, "in place", Nothing, nil},
		{"a first pin that keeps", []edit{aFirstPin, differs, keeps}, "in place", Nothing, nil},
		{"a first pin with nothing to keep", []edit{aFirstPin, otherKey, keeps}, "in place", Value, []string{"nothing to keep"}},

		{"a new name, tracking", []edit{newName}, "replace", Place, nil},
		{"a new name, tracking, no refresh", []edit{newName, noRefresh}, "replace", Place, nil},
		{"an unknown name, tracking", []edit{unknownName}, "replace", Place, nil},
		{"a new name, pinned", []edit{pinned, newName}, "replace", Place, []string{madeAnew}},
		{"a new name, pinned, no refresh", []edit{pinned, newName, noRefresh}, "update or refuse", Place, []string{"cannot show"}},
		{"an unknown name, pinned", []edit{pinned, unknownName}, "update or refuse", Place, []string{madeAnew}},
		{"a new name after a plan with no provider", []edit{denied, newName, noRefresh}, "update or refuse", Place, []string{"cannot show"}},
		{"a new type, as a guest", []edit{pinned, guest, newType}, "fail", Place, nil},
		{"a new type, with others' keys", []edit{newType, claimedKey}, "fail", Place, nil},
		{"a new type, with others' keys, overwriting", []edit{newType, claimedKey, overwrites}, "replace", Place, []string{"other resources' keys"}},

		{"immutable, different", []edit{immutable, differs}, "replace", Place, []string{differing}},
		{"immutable, denied", []edit{immutable, denied}, "fail", Identity, nil},
		{"immutable, a new pin", []edit{immutable, newPin}, "replace", Place, []string{madeAnew}},
		{"immutable, an unknown pin", []edit{immutable, unknownPin}, "update or refuse", Place, []string{madeAnew}},
		{"immutable and disposable, an unknown pin", []edit{immutable, unknownPin, func(s *situation) { s.Disposable = true }}, "replace", Place, []string{madeAnew}},
		{"immutable and disposable, an unknown namespace", []edit{immutable, pinned, unknownName, func(s *situation) { s.Disposable = true }},
			"update or refuse", Place, []string{madeAnew}},

		{"no refresh, pinned, gone", []edit{pinned, noRefresh, gone}, "in place", Place, []string{madeAnew}},
		{"no refresh, pinned, another's", []edit{pinned, noRefresh, anothers}, "in place", Place, []string{madeAnew}},
		{"no refresh, pinned, another's, an update anyway", []edit{pinned, updates, noRefresh, anothers}, "in place", Nothing, nil},
		{"another spelling of the target", []edit{sharing, pinned, newTarget}, "in place", Place, nil},
		{"another target", []edit{sharing, pinned, newTarget, anothers}, "in place", Place, []string{madeAnew}},

		{"create, meeting a mark", []edit{pinned, keeps, creates, marked}, "in place", Nothing, []string{"another Mayfly resource's mark"}},
		{"create, after a tainted one", []edit{pinned, creates, marked, follows(false)}, "in place", Nothing, []string{madeAnew}},
		{"create, keeping what the tainted one leaves", []edit{pinned, keeps, creates, marked, follows(false)}, "in place", Nothing, nil},
		{"create, keeping what the tainted one removes", []edit{pinned, keeps, creates, marked, follows(true)}, "in place", Nothing, []string{madeAnew}},
		{"create, overwriting", []edit{differs, overwrites, creates}, "in place", Nothing, []string{replacesLive}},
		{"create, with nothing to keep", []edit{pinned, keeps, otherKey, creates}, "in place", Nothing, []string{"nothing to keep"}},
		{"create, over a live member", []edit{oneJSONValue, overwrites, creates}, "in place", Nothing, []string{`removes "password"`}},
	} {
		s := quietSituation()
		for _, change := range c.edits {
			change(&s)
		}
		got := decide(s)
		matches := func(w warning, phrase string) bool { return strings.Contains(w.summary, phrase) }
		if shown(got) != c.action || got.mayChange != c.mayChange || !slices.EqualFunc(got.warnings, c.warnings, matches) {
			t.Errorf("%s: got %s, %d, %q; want %s, %d, %q", c.name, shown(got), got.mayChange, got.warnings, c.action, c.mayChange, c.warnings)
		}
	}
}

func TestAQuietPinnedSinkNeedsNoValues(t *testing.T) {
	s := quietSituation()
	if !s.needsValues() {
		t.Error("a tracking sink does not read")
	}
	if pinned(&s); s.needsValues() {
		t.Error("a pinned sink reads")
	}
}

func follows(predecessorRemoves bool) edit {
	return func(s *situation) { s.predecessor, s.predecessorRemoves = true, predecessorRemoves }
}
