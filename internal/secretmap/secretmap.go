// Package secretmap converts between text and maps of secrets. Its errors give
// a position and a cause, and never any of the input.
package secretmap

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxSize is the largest text or file, in bytes.
const MaxSize = 8 << 20

// ErrTooLarge is the refusal of anything past MaxSize.
var ErrTooLarge = errors.New("it is larger than the limit of 8 MiB")

const byteOrderMark = "\ufeff"

// prepare checks what both formats require, and drops a byte order mark.
func prepare(text string) (string, error) {
	if len(text) > MaxSize {
		return "", ErrTooLarge
	}
	text = strings.TrimPrefix(text, byteOrderMark)
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", errorAt(text, at, "it holds a NUL byte, so it is binary, or UTF-16 with no byte order mark")
	}
	if !utf8.ValidString(text) {
		return "", errors.New("it is not UTF-8")
	}
	return text, nil
}

func errorAt(text string, offset int, cause string) error {
	return fmt.Errorf("line %d: %s", lineAt(text, offset), cause)
}

func lineAt(text string, offset int) int {
	return strings.Count(text[:offset], "\n") + 1
}
