package audit

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// allowList is the findings that a team has accepted.
type allowList []*allowLine

type allowLine struct {
	file               string
	number             int
	address, attribute string
	used               bool
}

func readAllowList(paths []string) (allowList, error) {
	// A field ends at a space, and a comment starts at a #, unless it is in a quoted key.
	field := `((?:[^\s"#]|"(?:[^"\\]|\\.)*")+)`
	form := regexp.MustCompile(`^\s*(?:` + field + `(?:\s+` + field + `)?)?\s*(?:#.*)?$`)
	var list allowList
	for _, path := range paths {
		text, err := statefile.ReadText(path)
		if err != nil {
			return nil, fmt.Errorf("-allow %s: %w", statefile.Describe(path), err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			fields := form.FindStringSubmatch(line)
			// A brace is the sign of a state that was passed as the allow file.
			if fields == nil || strings.HasPrefix(fields[1], "{") {
				return nil, fmt.Errorf(`-allow %s: line %d is not "address" or "address attribute"`, statefile.Describe(path), i+1)
			}
			if fields[1] != "" {
				list = append(list, &allowLine{file: statefile.Describe(path), number: i + 1, address: fields[1], attribute: fields[2]})
			}
		}
	}
	return list, nil
}

func (list allowList) apply(findings []*finding) {
	for _, line := range list {
		for _, f := range findings {
			if kinds.Match(line.address, f.address) && line.covers(f.attribute) {
				line.used, f.allowed = true, true
			}
		}
	}
}

// covers accepts the line's attribute, and whatever is inside it.
func (l *allowLine) covers(attribute string) bool {
	return l.attribute == "" || kinds.Match(l.attribute, attribute) || kinds.Match(l.attribute+".*", attribute) || kinds.Match(l.attribute+"[*", attribute)
}

// reportUnused gives line numbers only, since a line may spell out a key that is a secret.
func (list allowList) reportUnused(stderr io.Writer) {
	for _, line := range list {
		if !line.used {
			_, _ = fmt.Fprintf(stderr, "audit: line %d of %s matches nothing\n", line.number, line.file)
		}
	}
}
