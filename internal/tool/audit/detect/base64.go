package detect

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// These limits keep the work linear. Both are far above what real documents need.
const (
	maxLayers    = 16        // encodings inside encodings
	maxInflation = 100       // how many times its own size a value may decompress to
	maxInflated  = 256 << 20 // and how many bytes
)

// decoder opens the encodings of one value, within the limits.
type decoder struct {
	// shortest is the length of the shortest decoded text that is worth a visit.
	shortest int
	// room is how many more bytes may be decompressed.
	room    int
	stopped bool
}

func newDecoder(text string, shortest int) decoder {
	return decoder{shortest: shortest, room: min(maxInflation*len(text)+64<<10, maxInflated)}
}

func (d *decoder) isTooDeep(layer int) bool {
	d.stopped = d.stopped || layer > maxLayers
	return layer > maxLayers
}

// base64 visits the text that each run of base64 holds, in either alphabet and with its wrapped lines joined.
func (d *decoder) base64(text string, visit func(string)) {
	var space [256]byte
	shortest := d.shortest * 4 / 3
	for start := 0; start+shortest <= len(text); {
		// Looking from the far end passes over most short words unseen.
		end := start + shortest
		for end > start && is(text[end-1], base64Any) {
			end--
		}
		if end > start && !isLineBreak(text, end-1) {
			start = end
			continue
		}
		run := space[:0]
		for end = start; end < len(text); end++ {
			if c := text[end]; is(c, base64Any) {
				run = append(run, standardAlphabet(c))
			} else if c == '\n' || c == '\r' {
				end += len(text[end+1:]) - len(strings.TrimLeft(text[end+1:], " \t"))
			} else {
				break
			}
		}
		if start = end + 1; len(run) >= shortest {
			d.run(run, visit)
		}
	}
}

// isLineBreak reports whether the byte at an offset is part of a line's end or of the next line's indentation.
func isLineBreak(text string, at int) bool {
	for limit := max(at-64, 0); at > limit && (text[at] == ' ' || text[at] == '\t'); {
		at--
	}
	return text[at] == '\n' || text[at] == '\r'
}

func standardAlphabet(c byte) byte {
	switch c {
	case '-':
		return '+'
	case '_':
		return '/'
	}
	return c
}

func (d *decoder) run(run []byte, visit func(string)) {
	// Every gzip stream starts with these characters. Joined lines may have put a header's last word before them.
	if at := bytes.Index(run, []byte("H4sI")); at >= 0 {
		zipped, _ := base64.RawStdEncoding.AppendDecode(nil, run[at:]) // A stray last character is dropped.
		if inflated := d.gunzip(zipped); inflated != nil {
			d.texts(inflated, visit)
		}
	}
	// Base64 may start anywhere in a run, as it does in "key-c2VjcmV0".
	var space [192]byte
	data := space[:0]
	for skip := range 4 {
		data, _ = base64.RawStdEncoding.AppendDecode(data[:0], run[skip:])
		if isAllText := d.texts(data, visit); isAllText && len(data) >= 32 {
			return
		}
	}
}

// gunzip opens the compressed scripts and files that cloud-init takes. It returns nil for anything else.
func (d *decoder) gunzip(data []byte) (inflated []byte) {
	for layer := 0; !d.isTooDeep(layer); layer++ {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			break
		}
		inflated, _ = io.ReadAll(io.LimitReader(reader, int64(d.room)+1)) // A damaged stream is searched as far as it goes.
		d.stopped = d.stopped || len(inflated) > d.room
		d.room, data = max(d.room-len(inflated), 0), inflated
	}
	return inflated
}

// texts visits the stretches of data that are text, and reports whether all of it is.
func (d *decoder) texts(data []byte, visit func(string)) (isAllText bool) {
	start, zeros := 0, 0
	for i := 0; i < len(data); i++ {
		c := data[i]
		if is(c, printable) {
			continue
		}
		if c >= 0xc2 && i+1 < len(data) && data[i+1]&0xc0 == 0x80 {
			if _, size := utf8.DecodeRune(data[i:]); size > 1 {
				i += size - 1
				continue
			}
		}
		if i-start >= d.shortest {
			visit(string(data[start:i]))
		}
		if c == 0 && i-start == 1 {
			zeros++
		}
		start = i + 1
	}
	if len(data)-start >= d.shortest {
		visit(string(data[start:]))
	}
	// PowerShell encodes a command as UTF-16, in which every other byte of plain text is zero.
	if zeros >= ShortestCopy && zeros > len(data)/8 {
		for skip := range 2 {
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().String(string(data[skip:]))
			visit(text)
		}
	}
	return start == 0
}

// DecodeText returns "" unless its argument is base64 of plain text. A short password
// can decode to text by chance, so a short argument needs its padding.
func DecodeText(encoded string) string {
	if len(encoded)%4 != 0 && !strings.Contains(encoded, "\n") || len(encoded) < 12 && !strings.HasSuffix(encoded, "=") {
		return ""
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !all(string(decoded), printable) {
		return ""
	}
	return string(decoded)
}
