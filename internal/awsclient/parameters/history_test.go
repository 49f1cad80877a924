package parameters

import (
	"testing"
	"time"
)

func TestWhichReadsOfAParameterAreOutOfDate(t *testing.T) {
	at := func(seconds float64) time.Time { return time.UnixMilli(int64(seconds * 1000)) }
	written := parameterHistory{version: 3, at: at(100)}
	deleted := parameterHistory{at: at(100), deleted: at(100)}
	recreated := parameterHistory{version: 1, at: at(140), deleted: at(100)}
	for name, c := range map[string]struct {
		history parameterHistory
		read    stamp
		want    bool
	}{
		"the write":                          {written, stamp{3, at(99.9)}, false},
		"a later write":                      {written, stamp{4, at(100.5)}, false},
		"an earlier version":                 {written, stamp{2, at(100.1)}, true},
		"nothing yet":                        {written, stamp{}, true},
		"re-created by someone else":         {written, stamp{1, at(150)}, false},
		"gone after a delete":                {deleted, stamp{}, false},
		"still there after a delete":         {deleted, stamp{7, at(100.2)}, true},
		"made anew after a delete":           {deleted, stamp{1, at(130)}, false},
		"the predecessor's higher version":   {recreated, stamp{7, at(100.2)}, true},
		"the predecessor's own version 1":    {recreated, stamp{1, at(50)}, true},
		"the successor":                      {recreated, stamp{1, at(140.3)}, false},
		"the successor, and then a rotation": {recreated, stamp{2, at(140.8)}, false},
	} {
		if got := c.history.outdates(c.read); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
