package detect

import "iter"

// Class is a set of ASCII characters, with a bit for each.
type Class [4]uint64

const (
	digitBits  = (1<<10 - 1) << '0'
	upperBits  = (1<<26 - 1) << ('A' - 64)
	lowerBits  = (1<<26 - 1) << ('a' - 64)
	hexBits    = (1<<6-1)<<('A'-64) | (1<<6-1)<<('a'-64)
	underscore = 1 << ('_' - 64)
)

// The classes that other packages search for.
var (
	Base64 = &Class{digitBits | 1<<'+' | 1<<'/', upperBits | lowerBits}
	Hex    = &Class{digitBits, hexBits}
)

var (
	digit        = &Class{digitBits, 0}
	lower        = &Class{0, lowerBits}
	upper        = &Class{0, upperBits}
	letter       = &Class{0, upperBits | lowerBits}
	alphanumeric = &Class{digitBits, upperBits | lowerBits}
	base64Any    = &Class{digitBits | 1<<'+' | 1<<'/' | 1<<'-', upperBits | lowerBits | underscore}
	inName       = &Class{digitBits | 1<<'.' | 1<<'/' | 1<<'-', upperBits | lowerBits | underscore}
	printable    = &Class{(1<<32-1)<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t', 1<<63 - 1}
)

func allBut(characters string) *Class {
	class := Class{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}
	for _, c := range []byte(characters) {
		class[c/64] &^= 1 << (c % 64)
	}
	return &class
}

func is(c byte, class *Class) bool {
	return class[c/64]&(1<<(c%64)) != 0
}

// span returns how many bytes at the start of text are in a class.
func span(text string, class *Class) int {
	for i := range len(text) {
		if !is(text[i], class) {
			return i
		}
	}
	return len(text)
}

func all(text string, class *Class) bool {
	return span(text, class) == len(text)
}

func has(text string, class *Class) bool {
	for i := range len(text) {
		if is(text[i], class) {
			return true
		}
	}
	return false
}

// Runs yields each run of at least shortest characters of a class.
func Runs(text string, shortest int, class *Class) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start+shortest <= len(text); {
			// Looking from the far end passes over most short runs unseen.
			end := start + shortest
			for end > start && is(text[end-1], class) {
				end--
			}
			if end == start {
				end += shortest + span(text[start+shortest:], class)
				if !yield(text[start:end]) {
					return
				}
			}
			start = end
		}
	}
}

// IsWordAt reports whether text[start:end] has no letter or digit on either side.
func IsWordAt(text string, start, end int) bool {
	return (start == 0 || !is(text[start-1], alphanumeric)) && (end == len(text) || !is(text[end], alphanumeric))
}
