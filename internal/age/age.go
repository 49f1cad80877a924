// Package age reads the durations by which values are rotated. The resources
// and the inventory both use it, so they agree on when a value is due.
package age

import (
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// longest keeps every sum of a date and a duration in range.
	longest = 100 * 365 * day
)

// Rule completes "It ..." for a duration that Parse refuses.
const Rule = `must be a positive duration of at most 100 years, such as "90d", "6h" or "1d12h"`

// Parse reads a positive Go duration, which may also start with a whole number of days.
func Parse(text string) (duration time.Duration, ok bool) {
	if strings.ContainsAny(text, "+-") {
		return 0, false
	}
	if count, rest, hasDays := strings.Cut(text, "d"); hasDays {
		days, err := strconv.ParseUint(count, 10, 16)
		if err != nil {
			return 0, false
		}
		duration, text = time.Duration(days)*day, rest
	}
	if text != "" {
		rest, err := time.ParseDuration(text)
		if err != nil || rest > longest {
			return 0, false
		}
		duration += rest
	}
	return duration, 0 < duration && duration <= longest
}

// DueAt returns when a value that changed at an RFC 3339 time reaches an age.
// It returns false if either is missing.
func DueAt(changedAt, duration string) (time.Time, bool) {
	changed, err := time.Parse(time.RFC3339, changedAt)
	after, ok := Parse(duration)
	return changed.Add(after), ok && err == nil
}
