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
	// leastASCII is how many bytes of ASCII in a row a decoded text must have, to be worth a visit.
	leastASCII int
	// room is how many more bytes may be decompressed.
	room    int
	stopped bool
}

func newDecoder(text string, leastASCII int) decoder {
	return decoder{leastASCII: leastASCII, room: min(maxInflation*len(text)+64<<10, maxInflated)}
}

func (d *decoder) isTooDeep(layer int) bool {
	d.stopped = d.stopped || layer > maxLayers
	return layer > maxLayers
}

// base64 visits the text that each run of base64 holds, in either alphabet and with its wrapped lines joined.
func (d *decoder) base64(text string, visit func(string)) {
	// Every gzip stream starts with these characters.
	for rest := text; ; {
		at := strings.Index(rest, "H4sI")
		if at < 0 {
			break
		}
		run, size := joinRun(rest[at:])
		rest = rest[at+size:]
		zipped, _ := base64.RawStdEncoding.AppendDecode(nil, run) // A stray last character is dropped.
		d.texts(d.gunzip(zipped), visit)
	}
	for len(text) >= ShortestCopy {
		at := findEncodedASCII(text, d.leastASCII)
		if at < 0 {
			return
		}
		for at > 0 && (is(text[at-1], base64Any) || isLineBreak(text, at-1)) {
			at--
		}
		run, size := joinRun(text[at:])
		d.run(run, visit)
		text = text[min(at+size+1, len(text)):]
	}
}

// joinRun returns the base64 at the start of text, in the standard alphabet and on one line, and how much of text it took.
func joinRun(text string) (run []byte, size int) {
	for {
		line := span(text[size:], base64Any)
		run, size = append(run, text[size:size+line]...), size+line
		if size == len(text) || text[size] != '\n' && text[size] != '\r' {
			break
		}
		size = len(text) - len(strings.TrimLeft(text[size:], " \t\r\n"))
	}
	for i, c := range run {
		run[i] = standardAlphabet(c)
	}
	return run, size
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
	if len(run) < ShortestCopy*4/3 {
		return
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
		if i-start >= ShortestCopy {
			visit(string(data[start:i]))
		}
		if c == 0 && i-start == 1 {
			zeros++
		}
		start = i + 1
	}
	if len(data)-start >= ShortestCopy {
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
