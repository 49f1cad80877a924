package secretmap

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// FromUTF16 converts UTF-16 with a byte order mark, as PowerShell saves it, to
// UTF-8. Anything else comes back unchanged.
func FromUTF16(content []byte) []byte {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
	// The decoder puts U+FFFD in place of bytes that it cannot read. That, or a
	// NUL, means binary data or UTF-32 that only starts like UTF-16.
	if err != nil || bytes.ContainsAny(text, "\x00\ufffd") {
		return content
	}
	return text
}
