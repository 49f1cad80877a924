package managed

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
)

func TestNumberRisesWithEachChangeAndNotWithADate(t *testing.T) {
	at := time.Unix(1_800_000_000, 0)
	var a Age
	for _, want := range []int64{1_800_000_000, 1_800_000_001} {
		if a.Changed(at); a.Number.ValueInt64() != want || a.ChangedAt.ValueString() != "2027-01-15T08:00:00Z" {
			t.Errorf("got %v, want the number %d", a, want)
		}
	}
	if a.Changed(at.Add(time.Millisecond)); a.ChangedAt.ValueString() != "2027-01-15T08:00:00.001Z" {
		t.Errorf("a second change in one second gave %v", a)
	}
	a.RaiseNumber(at.Add(time.Minute))
	if a.Dated(at.Add(time.Hour)); a.Number.ValueInt64() != 1_800_000_003 || a.ChangedAt.ValueString() != "2027-01-15T09:00:00Z" {
		t.Errorf("a date gave %v", a)
	}
}

func TestDueHoldsOnlyForTheSameDuration(t *testing.T) {
	a := Age{RotateAfter: types.StringValue("1d")}
	at := time.Unix(1_800_000_000, 0)
	if a.DueAt(at) != "" {
		t.Error("a value with no date is due")
	}
	a.Changed(at)
	if a.DueAt(at.Add(24*time.Hour - time.Second)).Holds(a.RotateAfter) {
		t.Error("it is due early")
	}
	due := a.DueAt(at.Add(24 * time.Hour))
	for planned, want := range map[types.String]bool{
		a.RotateAfter: true, types.StringUnknown(): true, types.StringValue("24h"): false, types.StringNull(): false,
	} {
		if due.Holds(planned) != want {
			t.Errorf("Holds(%s) is %v", planned, !want)
		}
	}
}

func TestWaitingForALockEndsWithTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var locks Locks
		policy, start := call.Policy{Timeout: 3 * time.Second}, time.Now()
		unlock, _ := locks.Lock(t.Context(), policy, "b")
		_, err := locks.Lock(t.Context(), policy, "b", "a")
		if err == nil || !strings.Contains(err.Error(), "Other resources") || time.Since(start) != policy.Timeout {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
		unlock()
		if _, err := locks.Lock(t.Context(), policy, "a", "b", "b", ""); err != nil {
			t.Errorf("the failed wait kept a lock: %v", err)
		}
	})
}
