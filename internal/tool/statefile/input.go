package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// StandardInput is the path that stands for standard input.
	StandardInput = "-"
	// MaxBytes is the size of the largest file that is read.
	MaxBytes  = 1 << 30
	whatToRun = `run "terraform state pull" or "terraform show -json", and audit what it prints`
)

var (
	errTooLarge = errors.New("it is larger than the limit of 1 GiB")
	errNotState = wrongInputError{"it is JSON, but not a state or a plan", whatToRun}
)

// wrongInputError says what a file is, and what to audit in its place.
type wrongInputError struct{ cause, advice string }

func (e wrongInputError) Error() string {
	return e.cause + ": " + e.advice
}

// Describe names a file in a message. An argument that looks like a document
// may be a state or a secret that was passed in place of its path.
func Describe(path string) string {
	if path == StandardInput {
		return "standard input"
	}
	if _, err := os.Stat(path); err != nil && (len(path) > 255 || strings.ContainsAny(path, "\r\n\"{}=@")) {
		return "an argument that looks like content, not a path"
	}
	return path
}

// ReadText returns a file's text as UTF-8.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, WithoutPath(err)
	}
	defer func() { _ = file.Close() }()
	return readText(file)
}

func readText(input io.Reader) ([]byte, error) {
	var text bytes.Buffer
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
			return nil, errTooLarge
		} else if err == nil && info.Mode()&fs.ModeCharDevice != 0 {
			// A terminal would wait for typing, with no hint of why.
			return nil, wrongInputError{"nothing is piped in, and no state file is named", whatToRun}
		} else if err == nil {
			text.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	if _, err := text.ReadFrom(io.LimitReader(input, MaxBytes+1)); err != nil {
		return nil, WithoutPath(err)
	} else if text.Len() > MaxBytes {
		return nil, errTooLarge
	}
	if content := text.Bytes(); len(content) == 0 || content[0] < utf8.RuneSelf {
		return content, nil // It has no byte order mark.
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text.Bytes())
	return content, err
}

// WithoutPath takes the path, which may be a secret passed by mistake, out of the error of a failed read.
func WithoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be read: %w", failed.Err)
	}
	return err
}

// Read reads the state or plan at a path, which may be StandardInput. Its errors do not name the path.
func Read(path string, stdin io.Reader) (*Document, error) {
	read := func() ([]byte, error) { return ReadText(path) }
	if path == StandardInput {
		read = func() ([]byte, error) { return readText(stdin) }
	}
	text, err := read()
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// ReadStored is Read for a subcommand that takes only a stored state, and must understand each resource in it.
func ReadStored(path string, stdin io.Reader) (*Document, error) {
	const advice = `give it what "terraform state pull" or "tofu state pull" prints`
	document, err := Read(path, stdin)
	switch wrong, isWrong := errors.AsType[wrongInputError](err); {
	case isWrong:
		return nil, wrongInputError{wrong.cause, advice}
	case err != nil:
		return nil, err
	case document.Form != StoredState:
		return nil, wrongInputError{`it is what "show -json" prints, which leaves out a part of the state`, advice}
	case document.hasUnknownMode:
		return nil, wrongInputError{"one of its resources has a mode that Mayfly does not know", "upgrade Mayfly, or " + advice}
	}
	return document, nil
}

// envelope has the top-level members of every kind of file that people pass.
type envelope struct {
	stateFile
	shown

	Backend       json.RawMessage `json:"backend"`
	StateStore    json.RawMessage `json:"state_store"`
	EncryptedData json.RawMessage `json:"encrypted_data"`
}

// Parse reads a state or a plan from its text.
func Parse(text []byte) (*Document, error) {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New(`it is empty, as after a failed "state pull": ` +
			`run "terraform state pull" alone, in an initialised folder, to see why`)
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return nil, wrongInputError{"it is a binary plan file or another zip", `run "terraform show -json FILE", and audit what it prints`}
	case bytes.HasPrefix(text, []byte(`{"@level"`)):
		return nil, wrongInputError{`it is the progress log of "plan -json" or "apply -json"`,
			`run "terraform plan -out=FILE", and audit what "terraform show -json FILE" prints`}
	}
	var file envelope
	// A raw value is left where it is in the text, which halves the memory.
	inPlace := jsonv2.UnmarshalFromFunc(func(decoder *jsontext.Decoder, raw *json.RawMessage) error {
		value, err := decoder.ReadValue()
		end := int(decoder.InputOffset())
		*raw = text[end-len(value) : end : end]
		return err
	})
	err := jsonv2.Unmarshal(text, &file, jsonv2.WithUnmarshalers(inPlace),
		jsonv2.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, wrongInputError{"its JSON repeats a member, so that one could hide the other", whatToRun}
	} else if err != nil {
		return nil, explainJSON(text)
	}

	d := &Document{resources: map[string]bool{}}
	switch {
	case file.EncryptedData != nil:
		return nil, wrongInputError{"it is encrypted by OpenTofu", `in its configuration's folder, ` +
			`run "tofu show -json" (for a plan, "tofu show -json FILE"), and audit what it prints`}
	case file.Errored:
		return nil, wrongInputError{"it is a plan that failed, so it lacks whatever came after the error", "mend that, and plan again"}
	case file.Backend != nil || file.StateStore != nil:
		return nil, wrongInputError{"it is the .terraform folder's note of the backend, not the state", whatToRun}
	case file.Version == 4 && (file.Resources != nil || file.Lineage != ""):
		d.addStateFile(file.stateFile)
	case file.Version > 0 && file.Lineage != "":
		return nil, wrongInputError{"it is not in the state format that Terraform has written since 0.12",
			`run "terraform show -json" with a current CLI, and audit what it prints`}
	case file.FormatVersion != "" && !strings.HasPrefix(file.FormatVersion, "0.") && !strings.HasPrefix(file.FormatVersion, "1."):
		return nil, wrongInputError{"its format_version is newer than Mayfly knows",
			`upgrade Mayfly, or audit what "terraform state pull" prints`}
	case file.FormatVersion != "" && (file.Values != nil || file.PlannedValues != nil || showsEmptyState(text)):
		d.addShown(file.shown)
	default:
		return nil, errNotState
	}
	return d, nil
}

// showsEmptyState tells what "show -json" prints for an empty state from the
// output of other commands, which has a format_version too.
func showsEmptyState(text []byte) bool {
	var versionsOnly struct {
		Format    string          `json:"format_version"`
		Terraform string          `json:"terraform_version"`
		Checks    json.RawMessage `json:"checks"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&versionsOnly) == nil
}

// explainJSON gives a position only, since the decoder's messages quote the input.
// It reads the text again, because the first reading stops at a value of the wrong type.
func explainJSON(text []byte) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{}))
	switch {
	case !ok:
		return errNotState
	case strings.HasSuffix(syntax.Error(), "exceeded max depth"):
		return errors.New("it is nested deeper than the limit of 10,000 levels")
	case strings.HasPrefix(syntax.Error(), "unexpected end"):
		return wrongInputError{"its JSON is cut short", whatToRun}
	}
	line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
	if strings.HasSuffix(syntax.Error(), "after top-level value") {
		return fmt.Errorf("more text follows its JSON, on line %d: "+
			"give each state as a file of its own, with no other output mixed in", line)
	}
	return wrongInputError{fmt.Sprintf("line %d is not valid JSON, or the text is UTF-16 with no byte order mark", line), whatToRun}
}
