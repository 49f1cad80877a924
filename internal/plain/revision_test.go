package plain

import (
	"slices"
	"testing"
	"time"

	"terraform-provider-mayfly/internal/awsclient/stored"
)

func TestNumberAsVersionsBecomeCurrent(t *testing.T) {
	for name, c := range map[string]struct {
		madeAt []int64 // of each version in the order that it becomes current, in milliseconds
		want   []int64
	}{
		"rotations":                    {[]int64{100_900, 101_000, 500_000}, []int64{100, 101, 500}},
		"two in one second":            {[]int64{100_100, 100_900}, []int64{100, 100}},
		"a roll-back, then a rotation": {[]int64{100_000, 200_000, 100_000, 300_000}, []int64{100, 200, 201, 300}},
		"a roll-back within a second":  {[]int64{100_100, 100_900, 100_100}, []int64{100, 100, 101}},
		"a roll-back, undone":          {[]int64{100_000, 200_000, 100_000, 200_000}, []int64{100, 200, 201, 200}},
		"two roll-backs":               {[]int64{100_000, 200_000, 300_000, 200_000, 100_000}, []int64{100, 200, 300, 301, 201}},
	} {
		var (
			revision stored.Revision
			got      []int64
		)
		for _, made := range c.madeAt {
			revision = stored.Revision{Current: stored.DatedVersion{Made: time.UnixMilli(made)}, Previous: revision.Current}
			got = append(got, number(revision))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
