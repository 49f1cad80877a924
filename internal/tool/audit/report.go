package audit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

const reminder = "Rotate any secret that was ever in state: older versions, backups and saved plans still hold it."

// report has a result for each file.
type report []result

type result struct {
	file      string
	findings  []*finding
	resources int
}

func (r report) count() (open, allowed int) {
	for _, result := range r {
		for _, f := range result.findings {
			if f.allowed {
				allowed++
			} else {
				open++
			}
		}
	}
	return open, allowed
}

func (r report) writeJSON(out io.Writer) error {
	type entry struct {
		Address   string `json:"address"`
		Attribute string `json:"attribute"`
		Reason    reason `json:"reason"`
		CopyOf    string `json:"copy_of"`
		Fix       string `json:"fix"`
		File      string `json:"file,omitempty"`
	}
	entries := []entry{}
	for _, result := range r {
		for _, f := range result.findings {
			e := entry{Address: f.address, Attribute: f.attribute, Reason: f.reason, Fix: f.fix}
			if f.origin != nil {
				e.CopyOf = f.origin.address + "." + f.origin.attribute
			}
			if len(r) > 1 {
				e.File = result.file
			}
			if !f.allowed {
				entries = append(entries, e)
			}
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string][]entry{"findings": entries})
}

func (r report) writeText(out io.Writer) error {
	var lines []line
	resources := 0
	for _, result := range r {
		resources += result.resources
		if found := result.lines(); len(found) > 0 {
			if len(r) > 1 {
				lines = append(lines, line{what: "In " + result.file + ":"})
			}
			lines = append(append(lines, found...), line{})
		}
	}
	open, allowed := r.count()
	total := counted(open, "finding")
	if allowed > 0 {
		total += fmt.Sprintf(" (%d more allowed)", allowed)
	}
	return writeLines(out, append(lines, line{what: reminder}, line{what: total + ", " + counted(resources, "resource") + " read."}))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// line is one line of the text report, with a way out if it is a finding.
type line struct{ what, fix string }

// lines lists each resource's own secrets, with the copies under each.
func (r result) lines() []line {
	copies := map[*finding][]line{}
	for _, f := range r.findings {
		if f.origin != nil && !f.allowed {
			copies[f.origin] = append(copies[f.origin], line{"    copy: " + f.heading() + " " + f.attribute, f.fix})
		}
	}
	var lines []line
	heading := ""
	for _, f := range r.findings {
		if f.origin != nil || f.allowed && copies[f] == nil {
			continue
		}
		if heading != f.heading() {
			heading = f.heading()
			lines = append(lines, line{what: heading})
		}
		own := line{fmt.Sprintf("  %s (%s)", f.attribute, f.reason), f.fix}
		if f.allowed {
			own = line{what: "  " + f.attribute + " (allowed)"}
		}
		lines = append(append(lines, own), copies[f]...)
	}
	return lines
}

func (f *finding) heading() string {
	if f.deposed != "" {
		return f.address + " (deposed)"
	}
	return f.address
}

// writeLines puts the ways out in a column, which one long address does not push off the screen.
func writeLines(out io.Writer, lines []line) error {
	const widest = 64
	width := 0
	for _, l := range lines {
		if l.fix != "" {
			width = max(width, min(len(l.what), widest))
		}
	}
	buffered := bufio.NewWriter(out)
	for _, l := range lines {
		if l.fix != "" {
			l.what += strings.Repeat(" ", max(width-len(l.what), 0)) + "  -> " + l.fix
		}
		_, _ = buffered.WriteString(l.what + "\n") // Flush returns the first error.
	}
	return buffered.Flush()
}
