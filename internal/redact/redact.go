// Package redact takes known values out of text that a server wrote, and keeps
// a secret that was passed as a name out of messages.
package redact

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	mask = "[redacted]"
	// Any run of this many bytes from a value is masked, so that a server
	// that shortens or wraps a value does not get it through.
	window = 8
	// A shorter form is masked only as a whole word: masking every "a" would
	// ruin the message and spell out the value.
	shortestInsideWord = 4
	maxLength          = 1500
)

type valuesKey struct{}

// With adds values that Clean must remove from text under ctx.
func With[V string | []byte](ctx context.Context, values ...V) context.Context {
	known := slices.Clone(valuesIn(ctx))
	for _, value := range values {
		if len(value) > 0 {
			known = append(known, []byte(value))
		}
	}
	return context.WithValue(ctx, valuesKey{}, known)
}

func valuesIn(ctx context.Context) [][]byte {
	values, _ := ctx.Value(valuesKey{}).([][]byte)
	return values
}

// Holds reports whether the text is part of a value known to ctx.
func Holds(ctx context.Context, text string) bool {
	return slices.ContainsFunc(valuesIn(ctx), func(value []byte) bool { return bytes.Contains(value, []byte(text)) })
}

// Clean masks every value known to ctx, in each of its usual encodings, and
// returns the rest of the text on one line of bounded length.
func Clean(ctx context.Context, text string) string {
	hidden := make([]bool, len(text))
	starts := windowStarts(text)
	for _, value := range valuesIn(ctx) {
		for _, form := range forms(value) {
			if len(form) < window {
				hideShort(hidden, text, form)
			} else {
				hideRuns(hidden, starts, form)
			}
		}
	}
	return shorten(oneLine(masked(text, hidden)))
}

func windowStarts(text string) map[string][]int {
	starts := map[string][]int{}
	for i := 0; i+window <= len(text); i++ {
		starts[text[i:i+window]] = append(starts[text[i:i+window]], i)
	}
	return starts
}

func hideRuns(hidden []bool, starts map[string][]int, form string) {
	for i := 0; i+window <= len(form); i++ {
		run := form[i : i+window]
		for _, start := range starts[run] {
			hide(hidden[start : start+window])
		}
		delete(starts, run)
	}
}

func hideShort(hidden []bool, text, form string) {
	for start := 0; form != "" && start+len(form) <= len(text); start++ {
		end := start + len(form)
		wholeWord := !inWord(text, start-1) && !inWord(text, end)
		if text[start:end] == form && (wholeWord || len(form) >= shortestInsideWord) {
			hide(hidden[start:end])
		}
	}
}

func inWord(text string, i int) bool {
	return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
}

func hide(span []bool) {
	for i := range span {
		span[i] = true
	}
}

func masked(text string, hidden []bool) string {
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(mask)
		}
	}
	return out.String()
}

// oneLine also drops control characters, which could drive a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == utf8.RuneError
	}), " ")
}

// shorten keeps both ends, since Kubernetes puts the reason after the object.
func shorten(text string) string {
	if len(text) <= maxLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxLength/2]+" ... "+text[len(text)-maxLength/2:], "")
}
