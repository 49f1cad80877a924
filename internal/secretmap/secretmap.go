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

// Decoder reads one format.
type Decoder func(text string) (map[string]string, error)

// Plaintext decodes a text, and fails with ErrSOPS if it is still encrypted.
func (decode Decoder) Plaintext(text string) (map[string]string, error) {
	values, err := decode(text)
	// SOPS stores formats that it does not know as JSON, so its file may not even parse.
	if err != nil && holdsCiphertext(text) {
		return nil, ErrSOPS
	}
	for _, value := range values {
		if holdsCiphertext(value) {
			return nil, ErrSOPS
		}
	}
	return values, err
}

// prepare checks what every format requires, and drops a byte order mark.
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
	return errorOnLine(lineAt(text, offset), cause)
}

func errorOnLine(line int, cause string) error {
	return fmt.Errorf("line %d: %s", line, cause)
}

func lineAt(text string, offset int) int {
	return strings.Count(text[:offset], "\n") + 1
}
