package detect

import "strings"

// followers has, for each letter from a to z, the letters that commonly follow
// it. These pairs make up about 97% of those in technical English, and 43% of those in random letters.
var followers = [26]string{
	"bcdfgiklmnprstuvwyz", "aeilorsuy", "acehiklorstuy", "abdegilmorsuy", "abcdefgilmnopqrstuvwxy", "aefilortuy", "aeghilmnorsu",
	"aeiortuy", "abcdefglmnoprstvxz", "eo", "aeisu", "adefilostuy", "abeimopsuy", "acdefgiklnostuvy", "abcdfgiklmnoprstuvwxy",
	"aehiloprstu", "u", "abcdefgiklmnoprstuvy", "acefhiklmopstuwy", "acefhilmoprstuwy", "abcdegilmnoprst", "aeio", "aehinors",
	"ceipt", "imnopst", "aeo",
}

// symbols are the characters that passwords have, and that names do not.
const symbols = "!#$%&*+<>?^~@()[]{}|"

// oddPairs counts the neighbours in a run of letters and digits that a word or a number would not have.
func oddPairs(run string) (odd int) {
	for i := 1; i < len(run); i++ {
		a, b := run[i-1], run[i]
		switch {
		case is(a, digit) && is(b, digit):
		case is(a, digit) || is(b, digit) || is(a, lower) && is(b, upper):
			odd++
		case strings.IndexByte(followers[a|0x20-'a'], b|0x20) < 0:
			odd++
		}
	}
	return odd
}

// isNoise tells a generated run of letters and digits from words, even in camelCase.
func isNoise(run string) bool {
	if len(run) >= 12 && has(run, letter) && (!has(run, upper) || !has(run, lower)) {
		// With one letter case there are no joins of camelCase to allow for.
		return all(run, Hex) || 4*oddPairs(run) >= len(run)
	}
	return len(run) >= 3 && 3*oddPairs(run) >= len(run)
}

// IsUUID reports whether text is a UUID and nothing else.
func IsUUID(text string) bool {
	return len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' &&
		all(strings.ReplaceAll(text, "-", ""), Hex)
}

// isDense reports whether text is mostly noise, and has at least so many characters of it.
// A name with a random suffix is not, and a token with a short prefix is.
func isDense(text string, least int) bool {
	if len(text) < least || strings.ContainsAny(text, " \t\n") {
		return false
	}
	noise, words, longest := 0, 0, 0
	for run := range Runs(text, 1, alphanumeric) {
		if isNoise(run) {
			noise, longest = noise+len(run), max(longest, len(run))
		} else if len(run) > 2 && has(run, letter) {
			words += len(run)
		}
	}
	if hasSymbols(text) && has(text, upper) && has(text, lower) {
		// Symbols cut a generated password into pieces that are too short to judge.
		return 2*words <= len(text) && len(text)-words >= least*3/4
	}
	return noise >= least*3/4 && noise > words && longest >= 6
}

// isGeneratedWord is for a value that only its place speaks for. Digests and most IDs have one letter case.
func isGeneratedWord(text string) bool {
	return len(text) >= 16 && has(text, upper) && has(text, lower) && (hasSymbols(text) || !strings.ContainsAny(text, ":.")) && isDense(text, 16)
}

// isRandomID tells a word that may spell "pw" or "key" by chance from a long name, even one with abbreviations.
func isRandomID(text string) bool {
	return len(text) >= 20 && all(text, alphanumeric) && 2*oddPairs(text) >= len(text)
}

func hasSymbols(text string) bool {
	return strings.ContainsAny(text, symbols)
}

// looksChosen recognises a password that a person made up, such as "Summer2024!" or "hunter22".
func looksChosen(text string) bool {
	isOneWord := !strings.ContainsAny(text, " \t\n/,;") && (hasSymbols(text) || !strings.ContainsAny(text, "-_.="))
	return len(text) >= 8 && isOneWord && has(text, letter) && has(text, digit)
}

// LooksRandom tells a value with a generated part from a word, a name or a setting.
func LooksRandom(text string) bool {
	if strings.ContainsAny(text, " \n") {
		return false
	}
	for run := range Runs(text, ShortestCopy, alphanumeric) {
		hasDigit := has(run, digit)
		if len(run) >= 24 || hasDigit && len(run) >= 16 || (hasDigit || len(run) >= 12) && isNoise(run) && oddPairs(run) >= 3 {
			return true
		}
	}
	return len(text) >= 8 && strings.ContainsAny(text, "!#$%&*+<>?^~") && has(text, upper) && has(text, lower) || IsUUID(text)
}

// LooksGenerated is stricter than LooksRandom: a long name, or one with a random suffix, does not count.
func LooksGenerated(text string) bool {
	return IsUUID(text) || LooksRandom(text) && isDense(text, 12) || isScrambled(text)
}

// isScrambled recognises a generated password whose symbols leave no run of letters that is long enough to judge.
func isScrambled(text string) bool {
	if len(text) < 12 || !hasSymbols(text) || strings.ContainsAny(text, " \t\n\"/.") {
		return false
	}
	odd := len(text)
	for run := range Runs(text, 1, alphanumeric) {
		odd -= len(run) - oddPairs(run)
	}
	return 3*odd >= len(text)
}
