package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

const (
	// allowHeader starts each file that -write-allow writes.
	allowHeader = "# Findings that the audit accepts. Delete each line once its secret has left the state."
	// literalStar stands for a * that is no wildcard, both in a line and in what the line is matched against.
	literalStar = "\x00"
)

// allowList is the findings that a team has accepted.
type allowList []*allowLine

type allowLine struct {
	file               string
	number             int
	address, attribute string
	// until is the last day, in UTC, on which the line allows anything. It is empty if there is none.
	until string
}

func readAllowList(paths []string) (list allowList, err error) {
	for _, path := range paths {
		text, err := statefile.ReadText(path)
		var lines allowList
		if err == nil {
			lines, err = parseAllowFile(path, string(text))
		}
		if err != nil {
			return nil, fmt.Errorf("-allow %s: %w", statefile.Describe(path), err)
		}
		list = append(list, lines...)
	}
	return list, nil
}

func parseAllowFile(path, text string) (list allowList, err error) {
	// A field ends at a space, and a comment starts at a #, unless it is in a quoted key.
	const field = `((?:[^\s"#]|"(?:[^"\\]|\\.)*")+)`
	form := regexp.MustCompile(`^\s*(?:` + field + `(?:\s+` + field + `)??(?:\s+until\s+` + field + `)?)?\s*(?:#.*)?$`)
	// A quoted key writes a backslash as two, and the second of those escapes nothing.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", `\\`, `\\`, `\*`, literalStar).Replace(text)
	for i, line := range strings.Split(text, "\n") {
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

// eachCovered yields every line, expired or not, with the findings that it covers.
func (list allowList) eachCovered(findings []*finding) iter.Seq2[*allowLine, []*finding] {
	return func(yield func(*allowLine, []*finding) bool) {
		// A written file has a line for each finding, so trying every line on every finding would not be linear.
		byBlock := map[string][]*finding{}
		for _, f := range findings {
			block := statefile.BlockOf(f.address)
			byBlock[block] = append(byBlock[block], f)
		}
		for _, line := range list {
			candidates := byBlock[statefile.BlockOf(line.address)]
			if candidates == nil || strings.Contains(line.address, "*") {
				candidates = findings
			}
			if !yield(line, slices.DeleteFunc(slices.Clone(candidates), func(f *finding) bool { return !line.covers(f) })) {
				return
			}
		}
	}
}

func hasExpired(until string, now time.Time) bool {
	return until != "" && until < now.UTC().Format(time.DateOnly)
}

// apply marks the findings that are allowed today, and says on stderr which lines allow nothing.
// It gives line numbers only, since a line may spell out a key that is a secret.
func (list allowList) apply(findings []*finding, now time.Time, stderr io.Writer) {
	for line, covered := range list.eachCovered(findings) {
		switch {
		case hasExpired(line.until, now):
			_, _ = fmt.Fprintf(stderr, "audit: line %d of %s expired after %s\n", line.number, line.file, line.until)
		case len(covered) == 0:
			_, _ = fmt.Fprintf(stderr, "audit: line %d of %s matches nothing\n", line.number, line.file)
		default:
			for _, f := range covered {
				f.allowedBy = line
			}
		}
	}
}

func matchLine(pattern, text string) bool {
	return kinds.Match(pattern, strings.ReplaceAll(text, "*", literalStar))
}

// covers accepts a key as it is printed or as it really is, so that a line keeps working when a key comes to be masked.
func (l *allowLine) covers(f *finding) bool {
	unmasked := f.first.place
	return (matchLine(l.address, f.address) || matchLine(l.address, unmasked.address)) &&
		(l.coversAttribute(f.attribute) || l.coversAttribute(unmasked.attribute))
}

// coversAttribute accepts the line's attribute, and whatever is inside it.
func (l *allowLine) coversAttribute(attribute string) bool {
	return l.attribute == "" ||
		matchLine(l.attribute, attribute) || matchLine(l.attribute+".*", attribute) || matchLine(l.attribute+"[*", attribute)
}

// readReplaced returns the lines of the file that -write-allow names. Almost any list of words
// has the form of an allow file, so it also has to be empty, have the header, or be given to -allow.
func readReplaced(o options) (allowList, error) {
	content, err := statefile.ReadText(o.writeAllow)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	replaced, _ := os.Stat(o.writeAllow) // SameFile is false for a file that has gone.
	isGiven := slices.ContainsFunc(o.allowFiles, func(path string) bool {
		given, _ := os.Stat(path)
		return os.SameFile(given, replaced)
	})
	text := string(content)
	if !isGiven && strings.TrimSpace(text) != "" && !strings.Contains(text, allowHeader) {
		return nil, errors.New("it is there already, and the audit did not write it: to replace it, give it to -allow as well")
	}
	return parseAllowFile(o.writeAllow, text)
}

// writeAllowFile writes a line for each finding, and returns how many findings the file allows today.
// A line takes the latest date of the lines that covered it, so that rewriting never makes an allowance permanent.
func writeAllowFile(o options, given allowList, findings []*finding, now time.Time) (allowed int, err error) {
	replaced, err := readReplaced(o)
	if err != nil {
		return 0, err
	}
	escapes := strings.NewReplacer("*", `\*`, mask, "*")
	lineFor := func(f *finding) string { return escapes.Replace(f.address + " " + f.attribute) }
	dates := map[string]string{}
	dated := slices.DeleteFunc(slices.Concat(given, replaced), func(line *allowLine) bool { return line.until == "" })
	for line, covered := range dated.eachCovered(findings) {
		for _, f := range covered {
			dates[lineFor(f)] = max(dates[lineFor(f)], line.until)
		}
	}

	var text strings.Builder
	text.WriteString(allowHeader + "\n")
	written := map[string]bool{}
	for _, f := range findings {
		line := lineFor(f)
		if !hasExpired(dates[line], now) {
			allowed++
		}
		if dates[line] != "" {
			line += " until " + dates[line]
		}
		if !written[line] {
			written[line] = true
			text.WriteString(line + "\n")
		}
	}
	err = os.WriteFile(o.writeAllow, []byte(text.String()), 0o644) //nolint:gosec // It holds no secret, and is meant to be committed.
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return 0, fmt.Errorf("it cannot be written: %w", failed.Err)
	}
	return allowed, err
}
