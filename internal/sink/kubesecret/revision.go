package kubesecret

import (
	"crypto/rand"
	"strconv"
	"strings"
	"time"
)

// A revision is random text. If the value was written to a Secret that was already
// there, a dot and the time of that write follow, so that whoever keeps the value knows its age.

func revisionAt(written time.Time) string {
	return rand.Text() + "." + strconv.FormatInt(written.Unix(), 10)
}

// revisionAfter is for a resource that takes a value over without writing it.
func revisionAfter(previous string) string {
	if written, dated := dateOf(previous); dated {
		return revisionAt(written)
	}
	return rand.Text()
}

func dateOf(revision string) (written time.Time, dated bool) {
	_, suffix, _ := strings.Cut(revision, ".")
	seconds, err := strconv.ParseInt(suffix, 10, 64)
	return time.Unix(seconds, 0), err == nil
}

// latest returns the revision of the later write. One with no date is the earlier.
func latest(a, b string) string {
	first, _ := dateOf(a)
	if second, _ := dateOf(b); second.After(first) {
		return b
	}
	return a
}
