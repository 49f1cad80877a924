package detect

import "strings"

// Code and commands have too many ways to give a name its value to list them: a comparison,
// a default, a typed constant, a pair of elements, a file's name above its text. What
// they share is that the value comes within a few words of the name.

const quotes = "\"'`"

var (
	inNameOrBase64 = &Class{inName[0] | Base64[0], inName[1]}
	inQuotedWord   = allBut(" \t\r\n" + quotes)
	inBareWord     = allBut(" \t\r\n,;()[]<>|^=" + quotes)
	startsWord     = allBut(" \t\r\n,;()[]<>|^=:{}" + quotes)
)

// nearby judges the words that follow each telling name. The offsets are those of the text's telling words.
func (s *scan) nearby(text string, telling []int) {
	const reach = 512
	end := 0
	for _, start := range telling {
		if start < end {
			continue
		}
		for start > end && is(text[start-1], inNameOrBase64) {
			start--
		}
		// Encoded text, such as a certificate, spells a short word now and then.
		if end = start + span(text[start:], inNameOrBase64); isGeneratedWord(text[start:end]) {
			continue
		}
		// A bare "key" has too many other uses, and a directive such as add_header is followed by a name of its own.
		n := s.name(text[start:end])
		if n.hint != noHint && (n.stem != "key" || n.qualifier != "") && (n.last != "header" || n.stem != "") {
			s.wordsAfter(Label{Name: text[start:end], Loose: true}, text[end:min(end+reach, len(text))])
		}
	}
}

// wordsAfter takes a line's first word on the label's terms. A later one has to look generated.
func (s *scan) wordsAfter(label Label, rest string) {
	const mostWords = 5
	isFirst, isLast := true, false
	line, _, _ := strings.Cut(rest, "\n")
	// The reader of pairs has judged a value in ordinary quotes or none. That leaves a string in the rest of the expression.
	if startsAssignment(line) && !strings.Contains(line, "`") && !strings.Contains(line, `"""`) && !strings.Contains(line, "'''") {
		_, _, rest = nextWord(line)
		if isFirst = false; !strings.ContainsAny(rest, quotes) {
			return
		}
	}
	for i := range mostWords {
		var gap, word string
		if gap, word, rest = nextWord(rest); word == "" || word[0] == '@' {
			return
		}
		if strings.Contains(gap, "\n") {
			isFirst, isLast = true, true
		}
		isNamed := has(word, letter) && (strings.HasSuffix(word, ":") || startsAssignment(rest) && !strings.Contains(gap, "="))
		switch n := s.name(word); {
		case (isFirst && isDense(word, 16) || isGeneratedWord(word)) && !strings.HasPrefix(rest, "("):
			s.add(s.Judge(label, word))
			return
		case n.isFiller || len(word) < 4 && !n.isAbout && !isNamed || strings.HasSuffix(gap, "<") && word[0] == '/':
			continue // An operator or a closing tag leaves the name in force too.
		case isNamed || n.isAbout:
			// The next word is this one's value. Past a second such pair, the text is about something else.
			_, _, rest = nextWord(rest)
			isLast = isLast || i > 0
		case isFirst && strings.TrimRight(gap, quotes+">^") != gap:
			s.add(s.Judge(label, word))
			fallthrough
		default:
			isFirst = false
		}
		if isLast {
			return
		}
	}
}

func startsAssignment(text string) bool {
	sign := strings.TrimLeft(text, `"'] `)
	return strings.HasPrefix(sign, ":") || strings.HasPrefix(sign, "=") && !strings.HasPrefix(sign, "==")
}

// nextWord splits a text into what comes before its first word, that word, and the rest.
func nextWord(text string) (gap, word, rest string) {
	start, class := 0, inBareWord
	for ; start < len(text) && !is(text[start], startsWord); start++ {
		if start > 1 && isQuote(text[start-1]) && text[start-2] == ' ' && is(text[start], inQuotedWord) {
			break // A string may start with any symbol.
		}
	}
	if start > 1 && strings.IndexByte(quotes, text[start-1]) >= 0 {
		class = inQuotedWord
	}
	end := start + span(text[start:], class)
	if padding := span(text[end:], &Class{1 << '='}); (end+padding-start)%4 == 0 && all(text[start:end], Base64) && end-start > 12 {
		end += padding
	}
	return text[:start], text[start:end], text[end:]
}
