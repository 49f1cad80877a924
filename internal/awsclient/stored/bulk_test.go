package stored

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/fault"
)

func TestBulkFailureGivesACauseOnceAndCutsALongListShort(t *testing.T) {
	for denied, ending := range map[int]string{1: `"00"`, 20: `"18", "19"`, 21: `"18", "19" and 1 more`, 90: `"18", "19" and 70 more`} {
		outcome := NewBulk()
		outcome.untried["untried"] = true
		for i := range denied {
			key := fmt.Sprintf("%02d", i)
			// AWS's message names the object, so no two are alike.
			outcome.Failed[key] = &fault.Error{Kind: fault.Denied, Code: "AccessDeniedException", Cause: "Denied " + key + ".", Fix: "Allow it."}
		}
		got := outcome.Failure(false).Cause
		summary := fmt.Sprintf("%d of %d failed, so none is returned. After so many failures, 1 were not tried.\n\n", denied, denied+1)
		if !strings.HasPrefix(got, summary+`"00"`) || !strings.HasSuffix(got, ending+": Denied 00. Allow it.") || strings.Count(got, "Denied") != 1 {
			t.Errorf("%d denied: got %s", denied, got)
		}
	}
}
