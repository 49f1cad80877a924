package secretmap

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// FromUTF16 converts UTF-16 with a byte order mark, as PowerShell saves it, to
// UTF-8. Anything else comes back unchanged.
func FromUTF16(content []byte) []byte {
	var order binary.ByteOrder
	switch {
	case len(content)%2 != 0:
		return content
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return content
	}
	units := make([]uint16, 0, len(content)/2)
	for unit := range slices.Chunk(content[2:], 2) {
		units = append(units, order.Uint16(unit))
	}
	runes := utf16.Decode(units)
	// A NUL or a broken pair means binary data, or UTF-32, that only starts alike.
	if slices.Contains(runes, 0) || !slices.Equal(utf16.Encode(runes), units) {
		return content
	}
	return []byte(string(runes))
}
