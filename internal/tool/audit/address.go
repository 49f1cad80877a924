package audit

import (
	"iter"
	"strconv"
	"strings"
)

// addressPieces splits an address into its quoted keys, and the text between them.
func addressPieces(address string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for address != "" {
			end := strings.IndexByte(address, '"')
			if end == 0 {
				end = endOfQuoted(address)
			} else if end < 0 {
				end = len(address)
			}
			if !yield(address[:end]) {
				return
			}
			address = address[end:]
		}
	}
}

func endOfQuoted(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// instanceKeys yields the keys of an address that are strings.
func instanceKeys(address string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range addressPieces(address) {
			if piece[0] == '"' && !yield(unquoteKey(piece)) {
				return
			}
		}
	}
}

// unquoteKey reads an instance key out of an address.
func unquoteKey(quoted string) string {
	key, err := strconv.Unquote(quoted)
	if err != nil {
		key = strings.Trim(quoted, `"`)
	}
	return strings.ReplaceAll(strings.ReplaceAll(key, "$${", "${"), "%%{", "%{")
}

// blockOf puts [*] in place of each instance key of an address.
func blockOf(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	var block strings.Builder
	inKey := false
	for piece := range addressPieces(address) {
		for i := 0; i < len(piece) && piece[0] != '"'; i++ {
			switch c := piece[i]; {
			case c == '[':
				inKey = true
				block.WriteString("[*]")
			case c == ']':
				inKey = false
			case !inKey:
				block.WriteByte(c)
			}
		}
	}
	return block.String()
}

// formatPath writes a path as HCL would, with a mask for each step that hides says to hide.
func formatPath(path []pathPart, hides func(i int) bool) string {
	var text strings.Builder
	for i, s := range path {
		switch {
		case s.isIndex:
			text.WriteString("[" + s.name + "]")
		case hides != nil && hides(i):
			text.WriteString("[" + mask + "]")
		case !isPlainName(s.name) && (i > 0 || !isPlainName(strings.Trim(s.name, "()"))):
			text.WriteString("[" + strconv.Quote(s.name) + "]")
		case i > 0:
			text.WriteString("." + s.name)
		default:
			text.WriteString(s.name)
		}
	}
	return text.String()
}

func isPlainName(name string) bool {
	for i, c := range []byte(name) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_'
		if !isLetter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}
