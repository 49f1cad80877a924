package redact

import (
	"crypto/md5"  //nolint:gosec // Recognised in text, not relied on.
	"crypto/sha1" //nolint:gosec // As above.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// forms returns the ways in which a server might print value.
func forms(value []byte) []string {
	text := string(value)
	asJSON, _ := json.Marshal(text) // Every string can be marshalled.
	asBase64 := base64.StdEncoding.EncodeToString(value)
	all := []string{
		text,
		unquote(string(asJSON)),
		unquote(strconv.Quote(text)),
		unquote(strconv.Quote(unquote(string(asJSON)))),
		unquote(strconv.QuoteToASCII(text)),
		url.QueryEscape(text),
		url.PathEscape(text),
		unquote(fmt.Sprintf("%d", value)),
		goBytes(value),
	}
	// Binary values travel as base64, so an encoded request holds them twice encoded.
	all = append(all, inBase64([]byte(asBase64))...)
	all = append(all, inBase64(value)...)
	all = append(all, inHex(value)...)
	for _, digest := range digests(value) {
		all = append(all, inHex(digest)...)
		all = append(all, base64.StdEncoding.EncodeToString(digest), base64.RawURLEncoding.EncodeToString(digest))
	}
	return all
}

func unquote(quoted string) string {
	return quoted[1 : len(quoted)-1]
}

func goBytes(value []byte) string {
	literals := make([]string, len(value))
	for i, b := range value {
		literals[i] = "0x" + strconv.FormatUint(uint64(b), 16)
	}
	return strings.Join(literals, ", ")
}

func inHex(value []byte) []string {
	lower := hex.EncodeToString(value)
	return []string{lower, strings.ToUpper(lower)}
}

// inBase64 covers the value alone, and at each of the three offsets that it
// can have inside longer data, less the edge characters that its neighbours share.
func inBase64(value []byte) []string {
	var all []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		all = append(all, encoding.EncodeToString(value))
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			first, end := (offset*8+5)/6, (offset+len(value))*8/6
			if end-first >= shortestInsideWord {
				all = append(all, encoded[first:end])
			}
		}
	}
	return all
}

func digests(value []byte) [][]byte {
	md5Sum, sha1Sum := md5.Sum(value), sha1.Sum(value) //nolint:gosec // See the imports.
	sha256Sum, sha512Sum := sha256.Sum256(value), sha512.Sum512(value)
	return [][]byte{md5Sum[:], sha1Sum[:], sha256Sum[:], sha512Sum[:]}
}
