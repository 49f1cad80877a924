package detect

import (
	"encoding/base64"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The sieve may stop needlessly, but must never pass over a value.
func TestBase64IsReadAtEveryAlignmentAndWrapping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!-~äß]{6,24}`).Draw(t, "value")
		noise := rapid.SliceOfN(rapid.Byte(), 0, 9)
		encoded := base64.StdEncoding.EncodeToString([]byte(string(noise.Draw(t, "before")) + value + string(noise.Draw(t, "after"))))
		wrap := rapid.IntRange(0, len(encoded)).Draw(t, "wrap")
		text := rapid.StringMatching(`[a-z :-]{0,12}`).Draw(t, "lead") + encoded[:wrap] + "\r\n  " + encoded[wrap:]
		isRead := false
		Readings(text, LongestASCII(value), func(reading string) { isRead = isRead || strings.Contains(reading, value) })
		if !isRead {
			t.Fatalf("%q was not read", text)
		}
	})
}
