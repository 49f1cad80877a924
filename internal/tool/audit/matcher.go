package audit

import (
	"crypto/md5"  //nolint:gosec // Searched for, not relied on.
	"crypto/sha1" //nolint:gosec // As above.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"strings"

	ahocorasick "github.com/petar-dambovaliev/aho-corasick"
)

// anchorSize bounds the automaton, which takes over a hundred bytes for each
// byte of a pattern. It looks for one piece of each secret, its anchor, and the
// rest is compared where that piece turns up.
const anchorSize = 10

// digestStart is enough of a digest to know it by, even where it has been shortened.
type digestStart [8]byte

// matcher finds any of the followed values in a text, in one pass.
type matcher struct {
	origins map[string]*finding
	digests map[digestStart]*finding

	automaton ahocorasick.AhoCorasick
	anchored  [][]anchoredValue // by the automaton's pattern number
}

type anchoredValue struct {
	text   string
	offset int // of the anchor
	origin *finding
}

// match is a followed value that was found. Its origin is nil if there is none.
type match struct {
	origin   *finding
	isDigest bool
}

func newMatcher() *matcher {
	return &matcher{origins: map[string]*finding{}, digests: map[digestStart]*finding{}}
}

// add follows a value. The first finding to add it is its origin.
func (m *matcher) add(text string, origin *finding) {
	trimmed := strings.TrimSpace(text)
	if m.origins[trimmed] == nil {
		m.origins[trimmed] = origin
		m.addDigests([]byte(trimmed), origin)
	}
	if text != trimmed {
		m.addDigests([]byte(text), m.origins[trimmed])
	}
}

func (m *matcher) addDigests(value []byte, origin *finding) {
	md5Sum, sha1Sum := md5.Sum(value), sha1.Sum(value) //nolint:gosec // See the imports.
	sha224Sum, sha256Sum, sha384Sum, sha512Sum := sha256.Sum224(value), sha256.Sum256(value), sha512.Sum384(value), sha512.Sum512(value)
	for _, sum := range [][]byte{md5Sum[:], sha1Sum[:], sha224Sum[:], sha256Sum[:], sha384Sum[:], sha512Sum[:]} {
		m.digests[digestStart(sum)] = origin
	}
}

// build prepares for searching, once every value has been added. Each value's
// anchor is its rarest piece, since keys, URLs and documents often start alike.
func (m *matcher) build() {
	eachPiece := func(text string, visit func(offset int, piece string)) {
		size := min(anchorSize, len(text))
		for start := 0; start < len(text); start += size {
			offset := min(start, len(text)-size)
			visit(offset, text[offset:offset+size])
		}
	}
	uses := map[string]int{}
	for text := range m.origins {
		eachPiece(text, func(_ int, piece string) { uses[piece]++ })
	}
	var anchors []string
	numbers := map[string]int{}
	for text, origin := range m.origins {
		anchor, value := "", anchoredValue{text: text, origin: origin}
		eachPiece(text, func(offset int, piece string) {
			if anchor == "" || uses[piece] < uses[anchor] {
				anchor, value.offset = piece, offset
			}
		})
		if _, known := numbers[anchor]; !known {
			numbers[anchor] = len(anchors)
			anchors, m.anchored = append(anchors, anchor), append(m.anchored, nil)
		}
		m.anchored[numbers[anchor]] = append(m.anchored[numbers[anchor]], value)
	}
	builder := ahocorasick.NewAhoCorasickBuilder(ahocorasick.Opts{MatchKind: ahocorasick.StandardMatch})
	m.automaton = builder.Build(anchors)
}

// search returns the match in text, or in anything that it encodes, whose origin ranks first.
func (m *matcher) search(text string) (best match) {
	if len(m.origins) == 0 {
		return best
	}
	ranksFirst := func(origin *finding) bool {
		return origin != nil && (best.origin == nil || origin.rank < best.origin.rank)
	}
	tryDigest := func(sum []byte, _ error) {
		if origin := m.digests[digestStart(sum)]; ranksFirst(origin) {
			best = match{origin, true}
		}
	}
	eachReading(text, func(reading string) {
		hits := m.automaton.IterOverlapping(reading)
		for hit := hits.Next(); hit != nil; hit = hits.Next() {
			for _, value := range m.anchored[hit.Pattern()] {
				if start := hit.Start() - value.offset; start >= 0 && ranksFirst(value.origin) && standsAt(reading, start, value.text) {
					best = match{origin: value.origin}
				}
			}
		}
		for run := range runsOf(reading, 16, isBase64) {
			tryDigest(base64.StdEncoding.DecodeString(run[:12]))
			for digits := range runsOf(run, 16, isHex) {
				tryDigest(hex.DecodeString(digits[:16]))
			}
		}
	})
	return best
}

// standsAt reports whether text has value at start. A short value must be a
// word of its own, since a long random text holds many by chance.
func standsAt(text string, start int, value string) bool {
	if !strings.HasPrefix(text[start:], value) {
		return false
	}
	end := start + len(value)
	return len(value) >= 8 || (start == 0 || !isAlphanumeric(text[start-1])) && (end == len(text) || !isAlphanumeric(text[end]))
}
