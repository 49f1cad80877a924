package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// allowList is the findings that a team has accepted.
type allowList []*allowLine

type allowLine struct {
	file               string
	number             int
	address, attribute string
	// until is the last day, in UTC, on which the line allows anything. It is empty if there is none.
	until string
	used  bool
}

func readAllowList(paths []string) (list allowList, err error) {
	for _, path := range paths {
		lines, err := readAllowFile(path)
		if err != nil {
			return nil, fmt.Errorf("-allow %s: %w", statefile.Describe(path), err)
		}
		list = append(list, lines...)
	}
	return list, nil
}

func readAllowFile(path string) (list allowList, err error) {
	text, err := statefile.ReadText(path)
	if err != nil {
		return nil, err
	}
	// A field ends at a space, and a comment starts at a #, unless it is in a quoted key.
	const field = `((?:[^\s"#]|"(?:[^"\\]|\\.)*")+)`
	form := regexp.MustCompile(`^\s*(?:` + field + `(?:\s+` + field + `)??(?:\s+until\s+` + field + `)?)?\s*(?:#.*)?$`)
	for i, line := range strings.Split(string(text), "\n") {
		fields := form.FindStringSubmatch(line)
		// A brace is the sign of a state that was passed as the allow file.
		if fields == nil || strings.HasPrefix(fields[1], "{") {
			return nil, fmt.Errorf(`line %d is not "address" or "address attribute", with or without "until YYYY-MM-DD"`, i+1)
		}
		if _, err := time.Parse(time.DateOnly, fields[3]); fields[3] != "" && err != nil {
			return nil, fmt.Errorf(`line %d has no date of the form YYYY-MM-DD after "until"`, i+1)
		}
		if fields[1] != "" {
			list = append(list, &allowLine{
				file: statefile.Describe(path), number: i + 1, address: fields[1], attribute: fields[2], until: fields[3],
			})
		}
	}
	return list, nil
}

// apply marks the findings that are allowed today, and says on stderr which lines allow nothing.
// It gives line numbers only, since a line may spell out a key that is a secret.
func (list allowList) apply(findings []*finding, now time.Time, stderr io.Writer) {
	if len(list) == 0 {
		return
	}
	// A written file has a line for each finding, so trying every line on every finding would not be linear.
	byBlock := map[string][]*finding{}
	for _, f := range findings {
		byBlock[blockOf(f.address)] = append(byBlock[blockOf(f.address)], f)
	}
	for _, line := range list {
		if line.until != "" && line.until < now.UTC().Format(time.DateOnly) {
			_, _ = fmt.Fprintf(stderr, "audit: line %d of %s expired after %s\n", line.number, line.file, line.until)
			continue
		}
		candidates := byBlock[blockOf(line.address)]
		if candidates == nil || strings.Contains(line.address, "*") {
			candidates = findings
		}
		for _, f := range candidates {
			if line.covers(f) {
				line.used, f.allowedBy = true, line
			}
		}
		if !line.used {
			_, _ = fmt.Fprintf(stderr, "audit: line %d of %s matches nothing\n", line.number, line.file)
		}
	}
}

// covers accepts a key as it is printed or as it really is, so that a line keeps working when a key comes to be masked.
func (l *allowLine) covers(f *finding) bool {
	unmasked := f.first.place
	return (kinds.Match(l.address, f.address) || kinds.Match(l.address, unmasked.address)) &&
		(l.coversAttribute(f.attribute) || l.coversAttribute(unmasked.attribute))
}

// coversAttribute accepts the line's attribute, and whatever is inside it.
func (l *allowLine) coversAttribute(attribute string) bool {
	return l.attribute == "" ||
		kinds.Match(l.attribute, attribute) || kinds.Match(l.attribute+".*", attribute) || kinds.Match(l.attribute+"[*", attribute)
}

// writeAllowFile replaces an allow file with one that has a line for each finding. A line keeps the date that allows it now.
func writeAllowFile(path string, findings []*finding) error {
	if _, err := readAllowFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it is there already, and is not an allow file, so it stays as it is: %w", err)
	}
	var text strings.Builder
	text.WriteString("# Findings that the audit accepts. Delete each line once its secret has left the state.\n")
	written := map[string]bool{}
	for _, f := range findings {
		line := strings.ReplaceAll(f.address+" "+f.attribute, mask, "*")
		if f.allowedBy != nil && f.allowedBy.until != "" {
			line += " until " + f.allowedBy.until
		}
		if !written[line] {
			written[line] = true
			text.WriteString(line + "\n")
		}
	}
	err := os.WriteFile(path, []byte(text.String()), 0o644) //nolint:gosec // The file holds no secret, and is meant to be committed.
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("it cannot be written: %w", failed.Err)
	}
	return err
}
