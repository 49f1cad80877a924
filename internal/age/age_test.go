package age

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90d": 90 * day, "6h": 6 * time.Hour, "1d12h": 36 * time.Hour, "0d30m": 30 * time.Minute, "1.5h": 90 * time.Minute, "2s": 2 * time.Second,
	} {
		if got, ok := Parse(text); !ok || got != want {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{
		"", "0", "0d", "0s", "-1d", "-6h", "1d-1h", "+1d", "90", "d", "90 d", "90days", "1.5d", "3w", "1h1d", "P90D", "40000d", "36500d2500000h",
	} {
		if got, ok := Parse(text); ok {
			t.Errorf("Parse(%q) = %v, want a refusal", text, got)
		}
	}
}

func TestDueAt(t *testing.T) {
	if due, ok := DueAt("2026-01-01T00:00:00Z", "31d"); !ok || due.Format(time.RFC3339) != "2026-02-01T00:00:00Z" {
		t.Errorf("got %v, %v", due, ok)
	}
	for _, missing := range [][2]string{{"", "1d"}, {"2026-01-01T00:00:00Z", ""}} {
		if _, ok := DueAt(missing[0], missing[1]); ok {
			t.Errorf("DueAt(%q) gave a date", missing)
		}
	}
}
