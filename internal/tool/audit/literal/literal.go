// Package literal finds any of many strings in a text, in one pass.
//
// Each string has an anchor, which is a few of its bytes. A small table of bits
// rules out nearly every position of the text, and only where an anchor may be
// is a whole string compared. Unlike an automaton, this takes almost no time to
// build, and its size does not depend on the strings' lengths.
package literal

import "math/bits"

// Set is a list of strings to search for. It is safe for concurrent use.
type Set struct {
	strings []string
	// An anchor is the last size bytes of a window, which mask selects.
	size int
	mask uint64
	// fold is set in every byte before it is compared.
	fold byte

	filter []uint64
	shift  int
	// anchored has a list for each word of the filter.
	anchored [][]anchor
}

type anchor struct {
	piece      uint64
	index, end int
}

// New returns a set of strings, none of which may be empty.
func New(strings []string) *Set {
	return build(strings, 0)
}

// NewFolded returns a set that matches in any letter case. It also confuses a
// few other pairs of bytes, such as "@" and "`", so check what it finds.
func NewFolded(strings []string) *Set {
	return build(strings, 'a'-'A')
}

func build(strings []string, fold byte) *Set {
	s := &Set{strings: strings, size: 8, fold: fold}
	for _, text := range strings {
		s.size = min(s.size, len(text))
	}
	s.mask = ^uint64(0) >> (64 - 8*s.size)
	width := bits.Len(uint(len(strings))) + 8
	s.filter, s.shift = make([]uint64, 1<<width/64), 64-width
	s.anchored = make([][]anchor, len(s.filter))

	// A string's anchor is its rarest piece, since keys, URLs and documents often start alike.
	uses := map[uint64]int{}
	for _, text := range strings {
		s.eachPiece(text, func(piece uint64, _ int) { uses[piece]++ })
	}
	for index, text := range strings {
		var rarest anchor
		s.eachPiece(text, func(piece uint64, end int) {
			if rarest.end == 0 || uses[piece] < uses[rarest.piece] {
				rarest = anchor{piece, index, end}
			}
		})
		bit := hash(rarest.piece, s.shift)
		s.anchored[bit/64] = append(s.anchored[bit/64], rarest)
		s.filter[bit/64] |= 1 << (bit % 64)
	}
	return s
}

func (s *Set) eachPiece(text string, visit func(piece uint64, end int)) {
	for start := 0; start < len(text); start += s.size {
		end, piece := min(start+s.size, len(text)), uint64(0)
		for i := end - s.size; i < end; i++ {
			piece = piece<<8 | uint64(text[i]|s.fold)
		}
		visit(piece, end)
	}
}

func hash(piece uint64, shift int) uint64 {
	return piece * 0x9e3779b97f4a7c15 >> (shift & 63)
}

// Each calls found with the index of the string and its start in text, for every occurrence.
func (s *Set) Each(text string, found func(index, start int)) {
	for end, window := s.next(text, 0, 0); end >= 0; end, window = s.next(text, end, window) {
		for _, a := range s.anchored[hash(window, s.shift)/64] {
			if start := end - a.end; a.piece == window && start >= 0 && s.startsWith(text[start:], s.strings[a.index]) {
				found(a.index, start)
			}
		}
	}
}

// next returns the end of the next window that passes the filter, or -1. It
// calls nothing, so that the loop keeps its variables in registers.
func (s *Set) next(text string, from int, window uint64) (int, uint64) {
	filter, mask, shift, fold := s.filter, s.mask, s.shift, s.fold
	for i := from; i < len(text); i++ {
		window = window<<8 | uint64(text[i]|fold)
		if bit := hash(window&mask, shift); filter[bit/64]&(1<<(bit%64)) != 0 {
			return i + 1, window & mask
		}
	}
	return -1, 0
}

func (s *Set) startsWith(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if text[i]|s.fold != prefix[i]|s.fold {
			return false
		}
	}
	return true
}
