package accesskey

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type edit func(*situation)

var (
	text    = types.StringValue
	unknown = types.StringUnknown()
)

// settled is a refreshed key, with a previous one, whose configuration has not changed.
func settled(edits ...edit) situation {
	state := model{
		User: text("shop"), SecretID: text("it"), Region: text("eu-west-1"), Keys: defaultKeys(), Status: text(active),
		Rotation: text("1"), KeepPrevious: types.BoolValue(true), ID: text("current"), PreviousID: text("old"),
	}
	s := situation{prior: new(state), planned: new(state), refreshed: true}
	for _, e := range edits {
		e(&s)
	}
	return s
}

func userIs(v types.String) edit        { return func(s *situation) { s.planned.User = v } }
func secretIs(v types.String) edit      { return func(s *situation) { s.planned.SecretID = v } }
func rotationIs(v types.String) edit    { return func(s *situation) { s.planned.Rotation = v } }
func rotateAfterIs(v types.String) edit { return func(s *situation) { s.planned.RotateAfter = v } }
func overlapIs(v types.String) edit     { return func(s *situation) { s.planned.Overlap = v } }
func sees(seen reading) edit            { return func(s *situation) { s.seen = seen } }

func isNew(s *situation)       { s.prior = nil }
func unrefreshed(s *situation) { s.refreshed = false }
func keepsNone(s *situation)   { s.planned.KeepPrevious = types.BoolValue(false) }
func keepsKey(s *situation)    { s.planned.KeepExisting = types.BoolValue(true) }
func unstored(s *situation)    { s.private.Unstored = true }
func rotated(s *situation)     { s.private.Rotated = true }
func imported(s *situation)    { s.prior, s.private.Unstored = importedState("shop", importedID), true }
func due(s *situation) {
	s.private.Due, s.prior.RotateAfter, s.planned.RotateAfter = "9d", text("9d"), text("9d")
}
func overlapDue(s *situation) {
	s.private.OverlapDue, s.prior.Overlap, s.planned.Overlap = "1d", text("1d"), text("1d")
}

func moved(s *situation) {
	imported(s)
	s.private.Moved = true
}

func carrying(s *situation) {
	moved(s)
	s.private.Carried = &carriedKey{"made-up", smtpPassword("made-up", "eu-west-1")}
}

const importedID = "AKIAIMPORTED00001"

func TestDecide(t *testing.T) {
	type edits = []edit
	var (
		quiet   = decision{nothing, leavesKey, previousStays, nil}
		inPlace = decision{update, leavesKey, previousStays, nil}
		sibling = sees(reading{heldID: "theirs", userHasIt: yes})
	)
	creates := func(warnings ...warning) decision { return decision{create, mayChangeKey, previousNone, warnings} }
	updates := func(warnings ...warning) decision { return decision{update, mayChangeKey, previousUnknown, warnings} }
	for name, c := range map[string]struct {
		edits edits
		want  decision
	}{
		"no change":                  {nil, quiet},
		"no change and no refresh":   {edits{unrefreshed}, quiet},
		"no refresh, and a lost key": {edits{unrefreshed, sees(reading{keyLost: true})}, updates(keyUnstored)},
		"a new status":               {edits{func(s *situation) { s.planned.Status = text("Inactive") }}, inPlace},

		"a create":                         {edits{isNew}, creates()},
		"a create that meets a key":        {edits{isNew, sibling}, creates(sharesKey)},
		"a create that sees only a mark":   {edits{isNew, sees(reading{denied: true, marked: true})}, creates(sharesKey)},
		"a create that meets a stale mark": {edits{isNew, sees(reading{marked: true})}, creates()},
		"a create over another user's key": {edits{isNew, sees(reading{heldID: "theirs"})}, creates(writesOverKey)},
		"a create that may not list a key": {edits{isNew, sees(reading{heldID: "theirs", userHasIt: maybe})}, creates()},

		"a new user":                 {edits{userIs(text("blog"))}, decision{replace, mayChangeKey, previousUnknown, nil}},
		"a new user with no refresh": {edits{userIs(text("blog")), unrefreshed}, updates(userChangedUnrefreshed)},
		"an unknown user":            {edits{userIs(unknown)}, updates(userUnknown)},

		"a rotation":                    {edits{rotationIs(text("2"))}, updates()},
		"a rotation with no overlap":    {edits{rotationIs(text("2")), keepsNone}, decision{update, mayChangeKey, previousNone, []warning{noOverlap}}},
		"an unknown one with none":      {edits{rotationIs(unknown), keepsNone}, updates(noOverlap)},
		"one that may have none":        {edits{rotationIs(text("2")), func(s *situation) { s.planned.KeepPrevious = types.BoolUnknown() }}, updates(noOverlap)},
		"one that was already made":     {edits{rotationIs(text("2")), rotated, keepsNone}, updates(alreadyRotated)},
		"the end of an overlap":         {edits{keepsNone}, decision{update, leavesKey, previousNone, nil}},
		"a repair keeps the key in use": {edits{unstored, keepsNone}, updates(keyUnstored)},

		"an unknown secret":              {edits{secretIs(unknown), keepsNone}, updates(secretChanges)},
		"another spelling of the secret": {edits{secretIs(text("arn")), sees(reading{heldID: "current", userHasIt: yes})}, updates()},
		"a secret with the previous key": {edits{secretIs(text("b")), sees(reading{heldID: "old", userHasIt: yes})}, updates(secretChanges)},
		"a secret with a sibling's key":  {edits{secretIs(text("b")), sibling}, updates(siblingsKey)},

		"due":                         {edits{due}, updates(rotationDue)},
		"due, with a new duration":    {edits{due, rotateAfterIs(text("1d"))}, inPlace},
		"due, with the duration gone": {edits{due, rotateAfterIs(types.StringNull())}, inPlace},
		"due, with an unknown one":    {edits{due, rotateAfterIs(unknown)}, updates(rotationDue)},
		"due, but already rotated":    {edits{due, rotated}, updates(alreadyRotated)},
		"a first duration":            {edits{rotateAfterIs(text("1s"))}, inPlace},
		"the overlap is over":         {edits{overlapDue}, decision{update, leavesKey, previousNone, []warning{overlapOver}}},
		"over, with a new overlap":    {edits{overlapDue, overlapIs(text("2d"))}, inPlace},
		"over, with an unknown one":   {edits{overlapDue, overlapIs(unknown)}, decision{update, leavesKey, previousUnknown, []warning{overlapOver}}},
		"over, and a rotation is due": {edits{overlapDue, due}, updates(rotationDue, overlapOver)},

		"an import that is not stored": {edits{imported, keepsNone}, updates(keyUnstored)},
		"an import that is stored": {
			edits{imported, keepsKey, sees(reading{heldID: importedID, userHasIt: yes})}, decision{update, storesKey, previousStays, nil},
		},
		"a carried key":                     {edits{carrying, keepsKey, rotationIs(text("2"))}, decision{update, storesKey, previousStays, nil}},
		"one with unknown arguments":        {edits{carrying, userIs(unknown), secretIs(unknown)}, decision{update, storesKey, previousStays, nil}},
		"an import that may not be read":    {edits{imported, keepsKey, sees(reading{denied: true})}, updates()},
		"keep_existing after a first apply": {edits{keepsKey, unstored}, updates(keyUnstored)},
	} {
		if got := decide(settled(c.edits...)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestRefusal(t *testing.T) {
	type edits = []edit
	overwrites := func(s *situation) { s.planned.Overwrite = types.BoolValue(true) }
	storesSMTPIn := func(region types.String) edit {
		return func(s *situation) {
			s.planned.Region, s.planned.Keys = region, types.MapValueMust(types.StringType, map[string]attr.Value{fieldSMTP: text("SMTP")})
		}
	}
	conflict, missing := sees(reading{contradictsCarried: true}), sees(reading{keyMissing: true})
	for name, c := range map[string]struct {
		edits edits
		want  string // in the cause, or "" for no refusal
	}{
		"a create":                          {edits{isNew, keepsKey, missing}, ""},
		"an import with nothing to keep":    {edits{imported, keepsKey}, "would issue a new key"},
		"an import that may not be read":    {edits{imported, keepsKey, sees(reading{denied: true})}, ""},
		"a move with no secret":             {edits{moved}, ""},
		"one whose key is out of reach":     {edits{moved, missing, overwrites}, importedID},
		"a carried key":                     {edits{carrying, keepsKey, secretIs(unknown), userIs(unknown)}, ""},
		"one with another user":             {edits{carrying, userIs(text("blog"))}, "neither destroyed nor replaced"},
		"one that meets other values":       {edits{carrying, conflict}, "other values"},
		"one that may write over them":      {edits{carrying, conflict, overwrites}, ""},
		"an SMTP password that stays":       {edits{carrying, storesSMTPIn(text("eu-west-1"))}, ""},
		"one for a region that is unknown":  {edits{carrying, storesSMTPIn(unknown)}, ""},
		"one for another region":            {edits{carrying, storesSMTPIn(text("us-east-1"))}, "another region"},
		"another region, and no such field": {edits{carrying, func(s *situation) { s.planned.Region = text("us-east-1") }}, ""},
	} {
		got := settled(c.edits...).refusal()
		if (got == nil) != (c.want == "") || (got != nil && !strings.Contains(got.Cause, c.want)) {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
	}
}

// Terraform plans again during apply, with no refresh and with every argument known.
func TestSecondPlanKeepsWhatTheFirstShowed(t *testing.T) {
	arguments := []struct{ first, second edit }{
		{userIs(unknown), userIs(text("shop"))}, {userIs(unknown), userIs(text("blog"))},
		{secretIs(unknown), secretIs(text("it"))}, {secretIs(unknown), secretIs(text("b"))},
		{rotationIs(unknown), rotationIs(text("1"))}, {rotationIs(unknown), rotationIs(text("2"))}, {rotationIs(text("2")), rotationIs(text("2"))},
		{rotateAfterIs(unknown), rotateAfterIs(text("9d"))}, {overlapIs(unknown), overlapIs(text("1d"))},
		{func(s *situation) { s.planned.KeepPrevious = types.BoolUnknown() }, keepsNone}, {keepsNone, keepsNone},
		{due, due}, {overlapDue, overlapDue}, {unstored, unstored}, {rotated, rotated},
	}
	for chosen := range 1 << len(arguments) {
		first, second := settled(), settled(unrefreshed)
		// The last are applied first, since `due` and `overlapDue` also set an argument.
		for i, argument := range slices.Backward(arguments) {
			if chosen&(1<<i) != 0 {
				argument.first(&first)
				argument.second(&second)
			}
		}
		shown, done := decide(first), decide(second)
		if done.action == replace || done.mayChange > shown.mayChange || (shown.previous != previousUnknown && done.previous != shown.previous) {
			t.Fatalf("%b: the plan showed %+v, and then %+v", chosen, shown, done)
		}
	}
}

func TestRefreshRecordsWhatIsDue(t *testing.T) {
	changed := time.Unix(1_800_000_000, 0)
	for elapsed, want := range map[time.Duration]privateState{
		time.Hour - time.Second: {}, time.Hour: {OverlapDue: "1h"}, 48 * time.Hour: {OverlapDue: "1h", Due: "2d"},
	} {
		state, got := settled().prior, privateState{Due: "stale", OverlapDue: "stale"}
		state.RotateAfter, state.Overlap = text("2d"), text("1h")
		state.Changed(changed)
		if got.noteWhatIsDue(state, changed.Add(elapsed)); !reflect.DeepEqual(got, want) {
			t.Errorf("after %s: got %+v", elapsed, got)
		}
		state.PreviousID = types.StringNull()
		if got.noteWhatIsDue(state, changed.Add(elapsed)); got.OverlapDue != "" {
			t.Errorf("after %s: an overlap is over with no previous key", elapsed)
		}
	}
}
