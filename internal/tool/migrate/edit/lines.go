package edit

import (
	"bytes"
	"strings"
)

// The functions here find the lines round a piece of code. Each offset lies between two tokens.

// withLineEnds gives text Windows' line ends if the whole file has them. In a file that
// mixes the two kinds, the text may hold a heredoc, whose line ends are part of its value.
func (f *fileEdits) withLineEnds(text string) string {
	if !f.isFromWindows {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

func lineStart(source []byte, at int) int {
	return bytes.LastIndexByte(source[:at], '\n') + 1
}

func skipSpace(source []byte, at int) int {
	return len(source) - len(bytes.TrimLeft(source[at:], " \t\r"))
}

func skipComma(source []byte, at int) int {
	if next := skipSpace(source, at); bytes.HasPrefix(source[next:], []byte(",")) {
		return next + 1
	}
	return at
}

func indentAt(source []byte, at int) string {
	line := source[lineStart(source, at):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func startsLine(source []byte, at int) bool {
	return skipSpace(source, lineStart(source, at)) == at
}

// restOfLine passes over white space and comments. If the line ends there, it returns the start of the next.
func restOfLine(source []byte, at int) (next int, endsLine bool) {
	for {
		at = skipSpace(source, at)
		switch rest := source[at:]; {
		case bytes.HasPrefix(rest, []byte("/*")):
			_, after, _ := bytes.Cut(rest[2:], []byte("*/"))
			at = len(source) - len(after)
		case len(rest) == 0, rest[0] == '\n', rest[0] == '#', bytes.HasPrefix(rest, []byte("//")):
			_, after, _ := bytes.Cut(rest, []byte("\n"))
			return len(source) - len(after), true
		default:
			return at, false
		}
	}
}

// withLines widens a range to whole lines, if nothing else is on them. It takes an
// empty line along where two would otherwise meet, or one would start or end a body.
func withLines(source []byte, start, end int) (int, int) {
	after := skipSpace(source, end)
	if !startsLine(source, start) || after < len(source) && source[after] != '\n' {
		return start, after
	}
	start, end = lineStart(source, start), min(after+1, len(source))
	next := skipSpace(source, end)
	nextIsEmpty, nextCloses := next < len(source) && source[next] == '\n', next == len(source) || source[next] == '}'
	if start == 0 {
		return start, end
	}
	switch previous := bytes.TrimSpace(source[lineStart(source, start-1):start]); {
	case len(previous) == 0 && (nextIsEmpty || nextCloses):
		start = lineStart(source, start-1)
	case bytes.HasSuffix(previous, []byte("{")) && nextIsEmpty:
		end = next + 1
	}
	return start, end
}
