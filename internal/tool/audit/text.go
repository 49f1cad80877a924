package audit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// group is the findings that one line of the text report stands for: those of
// one block that one edit would mend.
type group struct {
	groupKey
	findings []*finding
	copies   []*group
}

type groupKey struct {
	// parent is the line of the origin, for a copy.
	parent      *group
	file, block string
	isDeposed   bool
	// attribute is empty where a line lists several, such as the encodings of one key.
	attribute string
	note, fix string
}

// groups returns the lines for the secrets, in the order of their addresses, with the lines for their copies.
func (r *report) groups() (roots []*group) {
	byKey, byOrigin := map[groupKey]*group{}, map[*finding]*group{}
	add := func(key groupKey, f *finding, list *[]*group) *group {
		key.block = statefile.ReplaceKeys(f.address, func(string) string { return "[*]" })
		key.file, key.isDeposed = f.file, f.first.place.deposed != ""
		g := byKey[key]
		if g == nil {
			g = &group{groupKey: key}
			byKey[key], *list = g, append(*list, g)
		}
		g.findings = append(g.findings, f)
		return g
	}
	hasOpenCopy := map[*finding]bool{}
	for _, f := range r.open() {
		hasOpenCopy[f.origin] = true
	}
	for _, f := range r.findings {
		if f.origin == nil && (f.allowedBy == nil || hasOpenCopy[f]) {
			byOrigin[f] = add(keyOfSecret(f), f, &roots)
		}
	}
	for _, f := range r.open() {
		if parent := byOrigin[f.origin]; parent != nil {
			add(groupKey{parent: parent, fix: f.fix}, f, &parent.copies)
		}
	}
	return roots
}

func keyOfSecret(f *finding) groupKey {
	key := groupKey{attribute: f.attribute, note: string(f.reason), fix: f.fix}
	if f.first.makesSecret() || f.isSetting {
		key.attribute, key.note = "", ""
	}
	if f.isSetting {
		key.note = "no secret by itself"
	}
	if f.allowedBy != nil {
		key.note, key.fix = "allowed", ""
	}
	return key
}

// distinct returns the different answers that a function gives for the findings, in their order.
func distinct(findings []*finding, of func(*finding) string) (answers []string) {
	seen := map[string]bool{}
	for _, f := range findings {
		if answer := of(f); !seen[answer] {
			seen[answer], answers = true, append(answers, answer)
		}
	}
	return answers
}

// heading names the one instance, or else the block and how many of its instances are meant.
func (g *group) heading() string {
	heading := g.findings[0].address
	if n := len(distinct(g.findings, func(f *finding) string { return f.first.place.address })); n > 1 {
		heading = fmt.Sprintf("%s (%d instances)", g.block, n)
	}
	if g.isDeposed {
		heading += " (deposed)"
	}
	return heading
}

func (g *group) attributes() string {
	return strings.Join(distinct(g.findings, func(f *finding) string { return f.attribute }), ", ")
}

func (g *group) reasons() string {
	notes := distinct(g.findings, func(f *finding) string { return string(f.reason) })
	if g.note == "allowed" {
		notes = nil
	}
	if g.note != "" && !slices.Contains(notes, g.note) {
		notes = append(notes, g.note)
	}
	return " (" + strings.Join(notes, ", ") + ")"
}

// where is empty without a configuration.
func (g *group) where() string {
	line, module := g.findings[0].line(), g.findings[0].written.Source
	if line.Path == "" {
		return ""
	}
	if module != "" {
		module = ", in the module " + module
	}
	return fmt.Sprintf("  %s:%d%s", line.Path, line.Line, module)
}

// line is one line of the text report, with a way out if it is a finding.
type line struct{ what, fix string }

func (r *report) writeText(out io.Writer) error {
	var lines []line
	roots := r.groups()
	// The instances of a block come one after another, so its lines may lie between another's.
	slices.SortStableFunc(roots, func(a, b *group) int {
		if a.file != b.file {
			return slices.Index(r.files, a.file) - slices.Index(r.files, b.file)
		}
		return strings.Compare(a.block, b.block)
	})
	heading := ""
	for i, g := range roots {
		if isNewFile := i == 0 || g.file != roots[i-1].file; isNewFile {
			lines, heading = append(lines, r.fileHeading(g.file, i == 0)...), ""
		}
		if next := g.heading(); next != heading {
			heading = next
			lines = append(lines, line{what: heading})
		}
		lines = append(lines, line{"  " + g.attributes() + g.reasons() + g.where(), g.fix})
		for _, c := range g.copies {
			lead := "    copy: "
			if c.file != g.file {
				lead = "    copy in " + c.file + ": "
			}
			lines = append(lines, line{lead + c.heading() + " " + c.attributes() + c.where(), c.fix})
		}
	}
	if len(lines) > 0 {
		lines = append(lines, line{})
	}
	for _, text := range r.summary() {
		lines = append(lines, line{what: text})
	}
	return writeLines(out, lines)
}

func (r *report) fileHeading(file string, isFirst bool) (lines []line) {
	if !r.hasSeveralFiles {
		return nil
	}
	if !isFirst {
		lines = append(lines, line{})
	}
	return append(lines, line{what: "In " + cmp.Or(file, "the configuration") + ":"})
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
