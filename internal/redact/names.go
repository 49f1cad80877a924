package redact

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// People pass a secret where a name or a path belongs. Such text is described
// in messages, and never quoted.

// maxNameLength is a little above the longest name that any service here takes.
const maxNameLength = 1100

var (
	// These are the starts of JSON, a quoted string and a .env line, a PEM
	// header, a YAML pair, a JWT, a URL with a password, and padded base64.
	documentShape = regexp.MustCompile(`^\s*[{"]|^\s*\[[{"]|^[A-Z][A-Z0-9_]*=|-----BEGIN|: |` +
		`\beyJ[\w-]{10}|://[^/]*:[^/]*@|^[A-Za-z0-9+/]{22,}==?$`)
	longWord = regexp.MustCompile(`[A-Za-z0-9+]{64,}`)
	// AWS's own secrets have names such as rds!db-1, and $LATEST is a version of a function.
	nameShape = regexp.MustCompile(`^(?:(?:[\w:-]*:)?[a-z-]+!)?(?:[\w/+=,.@:-]|\$LATEST)*$`)
)

// Name returns an object's name in quotes. If no service could accept the name,
// or it looks like a document, it returns a description instead.
func Name(name string) string {
	return shown(name, nameDoubt(name))
}

// Label is Name for text that may hold spaces and punctuation, such as a path.
// It describes only what looks like a document.
func Label(label string) string {
	return shown(label, labelDoubt(label))
}

// IsDocument reports whether Label would describe the text instead of quoting it.
func IsDocument(text string) bool {
	return labelDoubt(text) != ""
}

func shown(text, doubt string) string {
	if doubt == "" {
		return strconv.Quote(text)
	}
	return "(not shown: it " + doubt + ", so it may be a secret)"
}

func labelDoubt(text string) string {
	switch {
	case strings.ContainsAny(text, "\r\n"):
		return "has a line break"
	case len(text) > maxNameLength:
		return "is too long"
	case strings.ContainsFunc(text, unicode.IsControl), documentShape.MatchString(text),
		slices.ContainsFunc(longWord.FindAllString(text, -1), looksEncoded):
		return "looks like a document or a token"
	}
	return ""
}

// looksEncoded tells encoded data, which mixes both cases and digits, from a long word or a digest.
func looksEncoded(word string) bool {
	return word != strings.ToLower(word) && word != strings.ToUpper(word) && strings.ContainsFunc(word, unicode.IsDigit)
}

func nameDoubt(text string) string {
	switch doubt := labelDoubt(text); {
	case doubt != "":
		return doubt
	case strings.Contains(text, " "):
		return "has a space"
	case strings.Contains(text, "://"):
		return "is a URL"
	case !nameShape.MatchString(text):
		return "has a character that no such name can have"
	}
	return ""
}

type withheldKey struct{}

// WithNames has Clean and Describe remove, under ctx, those of the names that
// Name would not quote.
func WithNames(ctx context.Context, names ...string) context.Context {
	return withhold(ctx, names, nameDoubt)
}

// WithLabels is WithNames for what Label would not quote.
func WithLabels(ctx context.Context, labels ...string) context.Context {
	return withhold(ctx, labels, labelDoubt)
}

// WithLabelsIn is WithLabels for every string in some JSON, such as a request.
func WithLabelsIn(ctx context.Context, encoded []byte) context.Context {
	var labels []string
	for decoder := json.NewDecoder(bytes.NewReader(encoded)); ; {
		token, err := decoder.Token()
		if err != nil {
			return WithLabels(ctx, labels...)
		}
		if text, ok := token.(string); ok {
			labels = append(labels, text)
		}
	}
}

func withhold(ctx context.Context, texts []string, doubt func(string) string) context.Context {
	texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return doubt(text) == "" })
	if len(texts) == 0 {
		return ctx
	}
	return context.WithValue(With(ctx, texts...), withheldKey{}, slices.Concat(withheldIn(ctx), texts))
}

func withheldIn(ctx context.Context) []string {
	withheld, _ := ctx.Value(withheldKey{}).([]string)
	return withheld
}

// Describe puts a description in place of each withheld name in a message of
// the provider's own. Unlike Clean, it leaves the rest of the message as it is.
func Describe(ctx context.Context, message string) string {
	var pairs []string
	for _, text := range withheldIn(ctx) {
		pairs = append(pairs, strconv.Quote(text), Name(text))
		// A short text, such as one line break, would also match the message's own.
		if IsDocument(text) && len(text) >= window {
			pairs = append(pairs, text, Name(text))
		}
	}
	if pairs == nil {
		return message
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
