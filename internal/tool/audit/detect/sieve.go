package detect

import (
	"strings"
	"sync"
)

// Nearly every word is valid base64, and decoding them all makes the audit's
// benchmark take up to 1.4 times as long. But a byte of ASCII has its top bit clear, and
// in base64 that bit lies in a known place of the first three characters in each four.
// So a sieve can pass over a text, and stop only where enough such bits are clear.
//
// The sieve's state has a lane of bits for each of the three places at which a
// byte can start. Bit k of a lane is set if the last k+1 characters fit.

const (
	laneWidth = 20
	// mostASCII is how many bytes a lane can check.
	mostASCII  = 15
	laneStarts = 1 | 1<<laneWidth | 1<<(2*laneWidth)
)

// sieveStep says which bits of the state a character lets advance, and which it leaves as they are.
type sieveStep struct{ advance, keep uint64 }

var sieveSteps = sync.OnceValue(makeSieveSteps)

func makeSieveSteps() *[256]sieveStep {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	topBit := [4]int{32, 8, 2, 0}
	var steps [256]sieveStep
	for c := range steps {
		value := strings.IndexByte(alphabet, standardAlphabet(byte(c)))
		for bit := 0; bit < 3*laneWidth && value >= 0; bit++ {
			if value&topBit[(bit/laneWidth+bit%laneWidth)%4] == 0 {
				steps[c].advance |= 1 << bit
			}
		}
	}
	for _, c := range " \t\r\n" {
		steps[c].keep = ^uint64(0) // Base64 may be wrapped and indented.
	}
	return &steps
}

// findEncodedASCII returns an offset in the first stretch that could be base64 of so many bytes of ASCII, or -1.
func findEncodedASCII(text string, bytes int) int {
	var done uint64
	for lane := range 3 {
		last := lane + min(max(bytes, 1), mostASCII) - 1
		done |= 1 << (lane*laneWidth + last + last/3 - lane)
	}
	steps, state := sieveSteps(), uint64(0)
	for i := range len(text) {
		step := &steps[text[i]]
		if state = (state<<1|laneStarts)&step.advance | state&step.keep; state&done != 0 {
			return i
		}
	}
	return -1
}

// LongestASCII returns the length of the longest stretch of ASCII in a text.
func LongestASCII(text string) (longest int) {
	for run := range Runs(text, 1, &Class{^uint64(0), ^uint64(0)}) {
		longest = max(longest, len(run))
	}
	return longest
}
