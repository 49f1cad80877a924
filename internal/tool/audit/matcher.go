package audit

import (
	"crypto/md5"  //nolint:gosec // Searched for, not relied on.
	"crypto/sha1" //nolint:gosec // As above.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/audit/detect"
	"terraform-provider-mayfly/internal/tool/audit/literal"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// digestStart is enough of a digest to know it by, even where it has been shortened.
type digestStart [digestDigits / 2]byte

const digestDigits = 16

// matcher finds any of the followed values in a text, in one pass.
type matcher struct {
	origins map[string]*finding
	digests map[digestStart]*finding

	// leastASCII is the shortest, over all values, of a value's longest stretch of ASCII.
	leastASCII int
	values     []string
	set        *literal.Set
}

// match is a followed value that was found. Its origin is nil if there is none.
type match struct {
	origin   *finding
	isDigest bool
	// stopped is true if the search ended at a limit.
	stopped bool
}

// newMatcher makes room for about so many values.
func newMatcher(values int) *matcher {
	return &matcher{leastASCII: digestDigits, origins: make(map[string]*finding, values), digests: make(map[digestStart]*finding, 6*values)}
}

// add follows a value. The first finding to add it is its origin.
func (m *matcher) add(text string, origin *finding) {
	trimmed := strings.TrimSpace(text)
	if m.origins[trimmed] == nil {
		m.origins[trimmed], m.values = origin, append(m.values, trimmed)
		m.leastASCII = min(m.leastASCII, detect.LongestASCII(trimmed))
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

// build prepares for searching, once every value has been added.
func (m *matcher) build() {
	m.set = literal.New(m.values)
}

// mayBeIn is quicker than a search of each of an object's values, and most objects hold no copy.
func (m *matcher) mayBeIn(o object) bool {
	holds := func(document []byte) bool { return m.search(detect.Unescaped(string(document))) != match{} }
	for _, key := range statefile.StringKeys(o.Address) {
		if m.search(key) != (match{}) {
			return true
		}
	}
	return holds(o.Content) || slices.ContainsFunc(o.Extras, func(e statefile.Extra) bool { return holds(e.Content) })
}

// search returns the match in text, or in anything that it encodes, whose origin ranks first.
func (m *matcher) search(text string) (best match) {
	if len(m.origins) == 0 || len(text) < detect.ShortestCopy {
		return best
	}
	try := func(origin *finding, isDigest bool) {
		if origin != nil && (best.origin == nil || origin.rank < best.origin.rank) {
			best.origin, best.isDigest = origin, isDigest
		}
	}
	stopped := detect.Readings(text, m.leastASCII, func(reading string) {
		m.set.Each(reading, func(i, start int) {
			// A short value must be a word of its own, since a long random text holds many by chance.
			if value := m.values[i]; len(value) >= 8 || detect.IsWordAt(reading, start, start+len(value)) {
				try(m.origins[value], false)
			}
		})
		var sum [len(digestStart{}) + 1]byte
		for run := range detect.Runs(reading, digestDigits, detect.Base64) {
			_, _ = base64.StdEncoding.Decode(sum[:], []byte(run[:12])) // The run has only valid characters.
			try(m.digests[digestStart(sum[:])], true)
			for digits := range detect.Runs(run, digestDigits, detect.Hex) {
				_, _ = hex.Decode(sum[:], []byte(digits[:digestDigits])) // As above.
				try(m.digests[digestStart(sum[:])], true)
			}
		}
	})
	best.stopped = stopped
	return best
}
