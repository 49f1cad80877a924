package inventory

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"terraform-provider-mayfly/internal/tool/audit"
)

func writeJSON(out io.Writer, secrets []*secret) error {
	return audit.NewEncoder(out).Encode(map[string][]*secret{"secrets": append([]*secret{}, secrets...)})
}

// width is that of a screen. Only a single name that is longer can pass it.
const width = 100

// writeTable gives each secret a row, and puts its lists on lines of their own so that they cannot widen the table.
func writeTable(out io.Writer, secrets []*secret, unread int) error {
	buffered := bufio.NewWriter(out) // Flush returns the first error.
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(buffered, format+"\n", args...) }
	const row, detail = "%-10s  %-10s  %-6s  %s", "    %-8s%s"
	var pinned, late, exposed, undated int
	for i, s := range secrets {
		if i == 0 || s.File != secrets[i-1].File {
			if s.File != "" {
				say("In %s:", s.File)
			}
			say(row, "CHANGED", "DUE", "PINNED", "RESOURCE")
		}
		say(row, day(s.ChangedAt), day(s.DueAt), map[bool]string{true: "yes", false: "no"}[s.Pinned], s.Address)
		say(detail, "writes", list(withoutARN(s.Object), ": ", s.Keys))
		if len(s.FedBy) > 0 {
			say(detail, "from", list("", "", s.FedBy))
		}
		if len(s.Via) > 0 {
			say(detail, "via", list("", "", s.Via))
		}
		if s.Exposed {
			exposed++
			say("    %s", list("EXPOSED", ": ", s.ExposedKeys))
		}
		if s.Problem != "" {
			late++
			say("    %s", strings.ToUpper(s.Problem))
		}
		if s.Pinned {
			pinned++
		}
		if s.Pinned && s.ChangedAt == nil {
			undated++
		}
	}
	if len(secrets) > 0 {
		say("")
	}
	if undated > 0 {
		say(`An earlier release stored no dates. "terraform apply -refresh-only" adds them.`)
	}
	if exposed > 0 {
		say("Older copies of the state still hold each exposed value. Rotate it.")
	}
	say("%d written, %d pinned, %d late, %d exposed.", len(secrets), pinned, late, exposed)
	if unread > 0 {
		say("This inventory is not complete: %d of its files could not be read.", unread)
	}
	return buffered.Flush()
}

func day(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.UTC().Format(time.DateOnly)
}

func withoutARN(object string) string {
	if _, name, isARN := strings.Cut(object, ":secret:"); isARN {
		return name
	}
	return object
}

// list puts items after a lead, and carries on in the same column when a line is full.
func list(lead, separator string, items []string) string {
	const indent = "            "
	lines := []string{lead}
	for _, item := range items {
		last := &lines[len(lines)-1]
		if *last != "" && len(indent)+len(*last)+len(separator)+len(item) >= width {
			*last += strings.TrimSpace(separator)
			lines = append(lines, item)
		} else {
			*last += separator + item
		}
		separator = ", "
	}
	return strings.Join(lines, "\n"+indent)
}
