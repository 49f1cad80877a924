package sink

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
)

// factsOf gives an apply the situation that a plan was decided from.
func factsOf(edits []edit) (situation, writeFacts) {
	s := quietSituation()
	for _, change := range edits {
		change(&s)
	}
	return s, writeFacts{kind: s.kind, declared: s.declared, private: s.prior.Private, live: s.live}
}

// outcome puts a write into words: "+key" is set and "-key" removed. A refusal is its cause.
func outcome(changes Values, refusal *fault.Error) string {
	if refusal != nil {
		return "refused: " + refusal.Cause
	}
	words := []string{"writes"}
	for _, key := range changes.keys() {
		words = append(words, map[bool]string{true: "-", false: "+"}[changes[key] == nil]+key)
	}
	return strings.Join(words, " ") + "."
}

func secondKey(s *situation)  { s.declared.Values["user"] = []byte("u") }
func takenKey(s *situation)   { secondKey(s); s.live.values["user"] = []byte("theirs") }
func claimedKey(s *situation) { s.live.marks.Keys = map[string][]string{"theirs": {"password"}} }
func empty(s *situation)      { s.live.values = Values{} }
func carries(s *situation)    { s.prior.Carried = map[string]string{"result": "b"} }
func neverOverwrites(s *situation) {
	s.declared.Overwrite = types.BoolValue(false)
}

func TestCreateRules(t *testing.T) {
	for _, c := range []struct {
		name  string
		edits []edit
		want  string
	}{
		{"a whole object that nothing shows to be ours", nil, "already exists"},
		{"a whole object, overwriting", []edit{differs, overwrites}, "writes +password."},
		{"keeping", []edit{differs, keeps}, "writes."},
		{"keeping, with nothing there", []edit{keeps, empty}, "writes +password."},
		{"keeping only some keys", []edit{keeps, secondKey}, "only some of the declared keys"},
		{"keeping keys that may not be read", []edit{keeps, denied}, "refused"},
		{"keeping one value that may not be read", []edit{oneJSONValue, keeps, denied}, "writes."},
		{"shared, equal", []edit{sharing}, "writes."},
		{"shared, a new key", []edit{sharing, secondKey}, "writes +user."},
		{"shared, another value", []edit{sharing, differs}, "from another writer"},
		{"shared, another value than the carried one", []edit{sharing, differs, carries}, "than the moved one"},
		{"shared, overwriting", []edit{sharing, differs, overwrites}, "writes +password."},
		{"a current value", []edit{oneJSONValue}, "writes +."},
		{"a current value, not overwriting", []edit{oneJSONValue, neverOverwrites}, "`overwrite` is false"},
	} {
		_, f := factsOf(c.edits)
		if got := outcome(f.createRules()); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func planned(mayChange MayChange) edit {
	return func(s *situation) { s.prior.Plan.MayChange = mayChange }
}

func TestUpdateRules(t *testing.T) {
	const creates = "follows create's rules"
	unshown := func(s *situation) { s.prior.Plan.NeedsReplacement = true }
	showsIdentity := func(s *situation) { s.kind.ShowsIdentity = true }
	for _, c := range []struct {
		name  string
		edits []edit
		want  string
	}{
		{"tracking, equal", nil, "writes."},
		{"tracking, different", []edit{differs}, "writes +password."},
		{"tracking, a dropped key", []edit{otherKey}, "writes -password +token."},
		{"tracking, a dropped key that another claims", []edit{sharing, otherKey, claimedKey}, "writes +token."},
		{"tracking, a new key of a whole object", []edit{takenKey}, "writes +user."},
		{"tracking, a new key that another writer has", []edit{sharing, takenKey}, "from another writer"},
		{"pinned", []edit{pinned, differs}, "writes."},
		{"a new pin", []edit{newPin, differs}, "writes +password."},
		{"due", []edit{pinned, due, differs}, "writes +password."},
		{"a first pin that keeps", []edit{aFirstPin, keeps, differs, planned(Value)}, "writes."},
		{"a first pin with nothing to keep", []edit{aFirstPin, keeps, empty, planned(Value)}, "writes +password."},
		{"a first pin whose plan showed no write", []edit{aFirstPin, keeps, empty}, "writes."},
		{"moved, different", []edit{moved, differs}, "a move never writes"},
		{"moved, a dropped key", []edit{moved, otherKey}, "a move never writes"},
		{"moved, overwriting", []edit{moved, differs, overwrites}, "writes +password."},
		{"moved, gone", []edit{moved, gone, overwrites, planned(Place)}, "never creates"},
		{"a replacement that the plan could not show", []edit{unshown}, "needs a replacement"},
		{"gone", []edit{gone}, creates},
		{"gone, pinned", []edit{pinned, gone}, "after the plan was made"},
		{"gone, pinned, as the plan allowed", []edit{pinned, gone, planned(Place)}, creates},
		{"another's, though the plan promised its ID", []edit{showsIdentity, anothers, planned(Value)}, "after the plan was made"},
		{"another's, as the plan allowed", []edit{showsIdentity, anothers, planned(Identity)}, creates},
	} {
		s, f := factsOf(c.edits)
		step, got := s.kind.updateStepOf(*s.prior, s.declared, s.declared, s.live.presence), creates
		if step.refusal != nil {
			got = outcome(nil, step.refusal)
		} else if !step.creates {
			got = outcome(f.updateRules(step.intent))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// A move brings along every key that the old state had, those of other writers included.
func TestANewPinRemovesNoKeyUnderIgnoreChanges(t *testing.T) {
	s, f := factsOf([]edit{newPin, otherKey})
	visible := s.declared.visibleTo(planNotes{Null: true}, s.declared.Pins)
	step := s.kind.updateStepOf(*s.prior, s.declared, visible, same)
	f.declared = step.declared
	if got, want := outcome(f.updateRules(step.intent)), "writes +token."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeleteRules(t *testing.T) {
	ours, shared := map[string][]string{"ours": {"a", "b"}}, map[string][]string{"ours": {"a", "b"}, "theirs": {"b"}}
	for _, c := range []struct {
		name   string
		edits  []edit
		marks  Marks
		rivals []claim
		want   departure
	}{
		{"the holder", nil, Marks{Holder: "ours"}, nil, departure{deletes: true}},
		{"an unmarked object", nil, Marks{}, nil, departure{deletes: true}},
		{"a holder with a guest", nil, Marks{Holder: "ours", Guest: "theirs"}, nil, departure{marks: Marks{Holder: "theirs"}, why: leftToGuest}},
		{"a guest", []edit{guest}, Marks{Holder: "theirs", Guest: "ours"}, nil, departure{marks: Marks{Holder: "theirs"}, why: leftByGuest}},
		{"a holder whose successor has dropped a key", nil, Marks{Holder: "ours"}, []claim{{mark: "next", whole: true}},
			departure{keys: []string{"password"}, marks: Marks{Holder: "next"}, why: leftToAnother}},
		{"a holder whose successor has released a key", nil, Marks{Holder: "next"},
			[]claim{{mark: "next", whole: true, released: []string{"password"}}},
			departure{marks: Marks{Holder: "next"}, why: leftToAnother}},
		{"some keys", []edit{sharing}, Marks{Keys: ours}, nil, departure{keys: []string{"a", "b"}}},
		{"some keys, kept", []edit{sharing, keeps}, Marks{Keys: ours}, nil, departure{}},
		{"some keys, one released by another", []edit{sharing}, Marks{Keys: ours}, []claim{{released: []string{"a"}}},
			departure{keys: []string{"b"}}},
		{"some keys, one claimed by another", []edit{sharing}, Marks{Keys: shared}, nil,
			departure{keys: []string{"a"}, why: `Another Mayfly resource also has "b", which was not removed.`}},
	} {
		_, f := factsOf(c.edits)
		f.live.marks, f.rivals = c.marks, c.rivals
		if got := f.deleteRules(); fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestAnUpdateSparesWhatItsPlanWasNotGiven(t *testing.T) {
	s, _ := factsOf([]edit{pinned, secondKey})
	both, none := []string{"password", "user"}, Pins{types.StringNull()}
	for name, c := range map[string]struct {
		notes planNotes
		pins  Pins
		want  string
	}{
		"nothing": {planNotes{Keys: both}, s.declared.Pins, "false [password user]"},
		"a key":   {planNotes{Keys: both[:1]}, s.declared.Pins, "true [password]"},
		"the map": {planNotes{Null: true}, s.declared.Pins, "true []"},
		"the pin": {planNotes{Keys: both}, none, "true []"},
	} {
		if got := s.declared.visibleTo(c.notes, c.pins); fmt.Sprint(got.ignored, got.keys()) != c.want {
			t.Errorf("hiding %s: got %v %v, want %s", name, got.ignored, got.keys(), c.want)
		}
	}
}
