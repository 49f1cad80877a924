package leakscan

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/pem"
	"regexp"
	"unicode"
)

// A fragment is a piece of a value that is random enough not to be there by
// chance. The rest of a structured value (its headers, member names, words and
// public parts) turns up in logs and state quite innocently, and is not looked for.

const (
	// fragmentLength is the length of the shortest piece that is found.
	fragmentLength = 12
	// Of a long spelling only about this many pieces are indexed, evenly spread.
	piecesPerSpelling = 4096
)

type piece [fragmentLength]byte

var (
	pemBlock = regexp.MustCompile(`(?s)-----BEGIN .*?-----END [^-]*-----`)
	// These are the names in JSON and .env files, a JWT's header and claims, and access key IDs.
	public = regexp.MustCompile(`"[^"]*"\s*:|(?m:^(?:export )?[A-Za-z_]\w*=[^=\n])|eyJ[\w-]*\.|eyJhbGci[\w-]*|(?:AKIA|ASIA|SANDBOX)[A-Z0-9]{13,16}\b`)
)

// secretParts returns the stretches of a value whose pieces count as fragments.
func secretParts(value string) (parts [][]byte) {
	value = pemBlock.ReplaceAllStringFunc(value, func(text string) string {
		block, _ := pem.Decode([]byte(text))
		if block == nil {
			return text
		}
		if block.Type != "CERTIFICATE" {
			parts = append(parts, privatePart(block.Bytes))
		}
		return "\n"
	})
	text := []byte(public.ReplaceAllString(value, "\n"))
	start := 0
	for i := 0; i+fragmentLength <= len(text)+1; i++ {
		if i+fragmentLength <= len(text) && looksRandom(text[i:i+fragmentLength]) {
			continue
		}
		if i > start {
			parts = append(parts, text[start:i-1+fragmentLength])
		}
		start = i + 1
	}
	return parts
}

// privatePart leaves out what a key has in common with its certificate, and
// with every other key of its kind.
func privatePart(der []byte) []byte {
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		scalar, _ := key.Bytes()
		return scalar
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key.D.Bytes()
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(der)
	switch key := parsed.(type) {
	case *ecdsa.PrivateKey:
		scalar, _ := key.Bytes()
		return scalar
	case *rsa.PrivateKey:
		return key.D.Bytes()
	case ed25519.PrivateKey:
		return key.Seed()
	}
	return der
}

// looksRandom tells a piece of a token or a password from words, numbers and paths.
func looksRandom(window []byte) bool {
	const lower, upper, digit, other = 0, 1, 2, 3
	var count [4]int
	var seen [256]bool
	distinct, changes, previous := 0, 0, 0
	for i, b := range window {
		class := other
		switch r := rune(b); {
		case r <= ' ' || r > '~':
			return false
		case unicode.IsLower(r):
			class = lower
		case unicode.IsUpper(r):
			class = upper
		case unicode.IsDigit(r):
			class = digit
		}
		if i > 0 && class != previous {
			changes++
		}
		if !seen[b] {
			distinct++
		}
		count[class]++
		previous, seen[b] = class, true
	}
	if count[other] > 0 {
		return changes >= 8 && count[lower] > 0 && count[upper] > 0
	}
	return distinct >= 6 && (count[upper] >= 4 || (count[digit] >= 2 && changes >= 3))
}

// fragments finds the pieces of many values in one pass over some content.
type fragments struct {
	owners map[piece]int // the index of the value
	// filter is set for the start of each piece, and spares most look-ups in owners.
	filter []bool
}

const filterBits = 18

func slot(text []byte) uint64 {
	return binary.LittleEndian.Uint64(text) * 0x9e3779b97f4a7c15 >> (64 - filterBits)
}

func indexFragments(values []string) fragments {
	f := fragments{map[piece]int{}, make([]bool, 1<<filterBits)}
	for owner, value := range values {
		for _, part := range secretParts(value) {
			f.add(owner, part)
			f.add(owner, hex.AppendEncode(nil, part))
			for skip := range min(3, len(part)) {
				groups := part[skip : skip+(len(part)-skip)/3*3]
				f.add(owner, base64.StdEncoding.AppendEncode(nil, groups))
			}
		}
	}
	return f
}

func (f fragments) add(owner int, spelling []byte) {
	for i := 0; i+fragmentLength <= len(spelling); i += 1 + len(spelling)/piecesPerSpelling {
		f.owners[piece(spelling[i:])], f.filter[slot(spelling[i:])] = owner, true
	}
}

// in returns the indexes of the values of which the content holds a piece.
func (f fragments) in(content []byte) map[int]bool {
	found := map[int]bool{}
	for i := 0; i+fragmentLength <= len(content); i++ {
		if !f.filter[slot(content[i:])] {
			continue
		}
		if owner, ok := f.owners[piece(content[i:])]; ok {
			found[owner] = true
		}
	}
	return found
}
