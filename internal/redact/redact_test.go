package redact

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/leakscan"
)

func TestEveryFormOfAValueIsMaskedAndTheReasonKept(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for length := 9; length < 60; length++ {
		value := make([]byte, length)
		_, _ = random.Read(value)
		ctx := With(t.Context(), value)
		forms := leakscan.Forms(string(value))
		// Raw digests are not text, and could not be in a message.
		for _, digest := range []string{"MD5", "SHA-1", "SHA-256", "SHA-512"} {
			delete(forms, digest)
		}
		forms["in a query"] = url.QueryEscape(string(value))
		forms["base64 twice"] = base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString(value)))
		for name, form := range forms {
			if got := Clean(ctx, "refused <"+form+"> by policy"); got != "refused <[redacted]> by policy" {
				t.Errorf("%s of %q: got %q", name, value, got)
			}
		}
	}
}

func TestClean(t *testing.T) {
	for _, c := range []struct{ name, value, text, want string }{
		{"a shortened value", "correct-horse-battery", "bad value correct-ho...", "bad value [redacted]..."},
		{"one line of several", "first-line\nsecond-line", `near "second-line"`, `near "[redacted]"`},
		{"a short value", "pin1", "xpin1x cGluMQ==", "x[redacted]x [redacted]"},
		{"a tiny value, as a word only", "a", `bad value "a" in data`, `bad value "[redacted]" in data`},
		{"an empty value", "", "nothing to hide", "nothing to hide"},
		{"control characters", "x", "one\r\n\ttwo\x1b[2J", "one two [2J"},
	} {
		if got := Clean(With(t.Context(), c.value), c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLongTextKeepsBothEnds(t *testing.T) {
	got := Clean(t.Context(), fmt.Sprintf("Invalid value: %s: field is immutable", strings.Repeat("é", 5000)))
	if len(got) > maxLength+5 || !strings.HasPrefix(got, "Invalid value") || !strings.HasSuffix(got, "field is immutable") {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}
