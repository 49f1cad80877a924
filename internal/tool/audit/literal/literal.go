// Package literal finds any of many strings in a text, in one pass.
//
// A gram is a few bytes in a row. The set knows each string by some of its
// grams, and a small table of bits rules out nearly every gram of the text, so
// a whole string is seldom compared. If every string is long, the search need
// not look at every gram either. Unlike an automaton, this takes almost no time
// to build, and its size does not depend on the strings' lengths. With an
// Aho-Corasick library or a map of prefixes in its place, the audit's benchmark takes up to 1.7 times as long.
package literal

import (
	"cmp"
	"encoding/binary"
	"math/bits"
)

// Set is a list of strings to search for. It is safe for concurrent use.
type Set struct {
	strings []string
	// A gram has size bytes, and the search reads one every stride bytes.
	size, stride int
	// mask selects a gram from eight bytes, and fold is set in every byte before it is compared.
	mask, fold uint64

	filter []uint64
	// anchors has a list for each word of the filter.
	anchors [][]anchor
}

// anchor says that a string has a gram at an offset.
type anchor struct {
	gram          uint64
	index, offset int
}

// New returns a set of strings. An empty one is never found.
func New(strings []string) *Set {
	return build(strings, 0)
}

// NewFolded returns a set that matches in any letter case. It also confuses a
// few other pairs of bytes, such as "@" and "`", so check what it finds.
func NewFolded(strings []string) *Set {
	return build(strings, 0x2020202020202020)
}

func build(strings []string, fold uint64) *Set {
	const longestGram, longestStride = 6, 6
	shortest := longestGram + longestStride - 1
	for _, text := range strings {
		shortest = min(shortest, cmp.Or(len(text), shortest))
	}
	s := &Set{strings: strings, size: min(shortest, longestGram), fold: fold}
	s.stride, s.mask = shortest-s.size+1, 1<<(8*s.size)-1
	words := 1 << min(bits.Len(uint(len(strings)*s.stride))+1, 18)
	s.filter, s.anchors = make([]uint64, words), make([][]anchor, words)

	// A string is known by the grams of its rarest piece, since keys, URLs and documents often start alike.
	uses := make([]uint16, 8*words)
	eachPiece := func(text string, visit func(start, cost int), count uint16) {
		for next := 0; next < len(text); next += shortest {
			start, cost := min(next, len(text)-shortest), 0
			for offset := start; offset < start+s.stride; offset++ {
				used := &uses[hash(s.gramAt(text, offset))%uint64(len(uses))]
				*used, cost = max(*used, *used+count), cost+int(*used)
			}
			visit(start, cost)
		}
	}
	for _, text := range strings {
		eachPiece(text, func(int, int) {}, 1)
	}
	for index, text := range strings {
		rarest, least := 0, -1
		eachPiece(text, func(start, cost int) {
			if least < 0 || cost < least {
				rarest, least = start, cost
			}
		}, 0)
		for offset := rarest; offset < rarest+s.stride && text != ""; offset++ {
			s.add(anchor{s.gramAt(text, offset), index, offset})
		}
	}
	return s
}

func (s *Set) add(a anchor) {
	word, bit := s.slot(a.gram)
	s.filter[word] |= 1 << bit
	s.anchors[word] = append(s.anchors[word], a)
}

func hash(gram uint64) uint64 {
	return gram * 0x9e3779b97f4a7c15 >> 40
}

// slot returns a gram's place in the filter, whose length is a power of two.
func (s *Set) slot(gram uint64) (word, bit uint64) {
	return hash(gram) / 64 & uint64(len(s.filter)-1), hash(gram) % 64 //nolint:gosec // The filter is never empty.
}

func (s *Set) gramAt(text string, at int) uint64 {
	var window [8]byte
	copy(window[:], text[at:])
	return (binary.LittleEndian.Uint64(window[:]) | s.fold) & s.mask
}

// Each calls found with the index of the string and its start in text, for every occurrence.
func (s *Set) Each(text string, found func(index, start int)) {
	for at := s.skip(text, 0); at+s.size <= len(text); at = s.skip(text, at+s.stride) {
		gram := s.gramAt(text, at)
		word, bit := s.slot(gram)
		if s.filter[word]>>bit&1 == 0 {
			continue
		}
		for _, a := range s.anchors[word] {
			if start := at - a.offset; a.gram == gram && start >= 0 && s.startsWith(text[start:], s.strings[a.index]) {
				found(a.index, start)
			}
		}
	}
}

// skip returns the offset of the next gram that passes the filter, or that is in the text's last
// eight bytes. It calls nothing, so that the loop keeps its variables in registers.
func (s *Set) skip(text string, at int) int {
	filter, mask, fold, stride := s.filter, s.mask, s.fold, s.stride
	for ; at+8 <= len(text); at += stride {
		h := hash((binary.LittleEndian.Uint64([]byte(text[at:at+8])) | fold) & mask)
		if filter[h/64&uint64(len(filter)-1)]&(1<<(h%64)) != 0 { //nolint:gosec // As in slot.
			break
		}
	}
	return at
}

func (s *Set) startsWith(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if uint64(text[i])|s.fold != uint64(prefix[i])|s.fold {
			return false
		}
	}
	return true
}
