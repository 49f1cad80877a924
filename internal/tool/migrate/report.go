package migrate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
)

// report is the outcome of a run.
type report struct {
	step    *step
	changes []edit.Change
	written bool
	// unplanned are the changed roots that the given CLI cannot run.
	unplanned []string
}

func (r *report) text() string {
	var sections []string
	if !r.written && len(r.changes) > 0 {
		sections = append(sections, r.diff())
	}
	var moved []string
	var left []*candidate
	// A block in a linked file is listed once, unless it is left for another reason in another folder.
	seen, stays := map[string]bool{}, map[string]bool{}
	for _, c := range r.step.candidates {
		identity := fmt.Sprint(c.File.RealPath, c.Line, c.Address())
		if !c.moves() {
			left, stays[identity] = append(left, c), true
		} else if !seen[identity] {
			moved, seen[identity] = append(moved, fmt.Sprintf("  %s: %s %s.%s\n", lineOf(c.Block), c.FullAddress(), c.outcome(), c.remark)), true
		}
	}
	if len(moved) > 0 {
		sections = append(sections, "Moves:\n"+strings.Join(moved, ""))
	}
	if len(left) > 0 {
		sections = append(sections, "Left for a person:\n"+byCause(left))
	}
	last := append(r.notes(), r.nextStep(), fmt.Sprintf("%d moved, %d left.\n", len(moved), len(stays)))
	return strings.Join(append(sections, strings.Join(last, "\n")), "\n")
}

func (c *candidate) outcome() string {
	switch {
	case c.to == c.Address():
		return "gets a write-only password, which is not sent again"
	case c.Kind == config.Data:
		return "becomes " + c.Module.Prefix() + c.to
	}
	return "moves to " + c.Module.Prefix() + c.to
}

func (r *report) diff() string {
	var out strings.Builder
	for _, change := range r.changes {
		path := filepath.ToSlash(change.Path)
		before := "a/" + path
		if change.Before == nil {
			before = "/dev/null"
		}
		out.Write(diff.Diff(before, change.Before, "b/"+path, change.After))
	}
	return out.String()
}

// byCause lists each cause once, with its blocks under it. The cause with the most blocks comes first.
func byCause(left []*candidate) string {
	var causes []string
	lines := map[string][]string{}
	for _, c := range left {
		var own []string
		places := map[string][]string{}
		for _, o := range c.obstacles {
			cause := fmt.Sprintf("\n  Cause: %s.\n  Way out: %s.\n", o.why, o.wayOut)
			if places[cause] == nil {
				own = append(own, cause)
			}
			places[cause] = append(places[cause], fmt.Sprintf("%s:%d", o.place.Path, o.place.Line))
		}
		for _, cause := range own {
			line := fmt.Sprintf("    %s: %s", lineOf(c.Block), c.FullAddress())
			if see := slices.Compact(places[cause]); !slices.Equal(see, []string{lineOf(c.Block)}) {
				line += " (see " + strings.Join(see, ", ") + ")"
			}
			if lines[cause] == nil {
				causes = append(causes, cause)
			}
			lines[cause] = append(lines[cause], line+"\n")
		}
	}
	slices.SortStableFunc(causes, func(a, b string) int { return cmp.Compare(len(lines[b]), len(lines[a])) })
	var out strings.Builder
	for _, cause := range causes {
		out.WriteString(cause + strings.Join(lines[cause], ""))
	}
	return out.String()
}

// notes are what a reader must know besides the two lists.
func (r *report) notes() []string {
	var notes []string
	for _, unread := range r.step.config.Unread {
		notes = append(notes, fmt.Sprintf("%s cannot be read, so it is left with all that it shares: %v.", unread.Dir, unread.Err))
	}
	for _, change := range r.changes {
		if filepath.Base(change.Path) == overrideName+".tf" {
			notes = append(notes, fmt.Sprintf(`Commit %s with "git add -f", since .gitignore often leaves override files out.`, change.Path))
		}
	}
	if r.step.newSecrets {
		notes = append(notes, "Each new "+secretType+" is charged for. To choose its name or its kms_key_id, do so before the first apply.")
	}
	if slices.ContainsFunc(r.step.candidates, func(c *candidate) bool { return c.moves() && c.Kind == config.Data }) {
		notes = append(notes, "Older states still hold what the data sources read. Have it rotated: the inventory lists only what Mayfly writes.")
	}
	if len(r.unplanned) > 0 {
		notes = append(notes, "These were not planned, since another program runs them: "+strings.Join(r.unplanned, ", ")+".")
	}
	return notes
}

func (r *report) nextStep() string {
	count := fmt.Sprintf("%d files", len(r.changes))
	if len(r.changes) == 1 {
		count = "1 file"
	}
	switch {
	case len(r.changes) == 0:
		return `Nothing is left that migrate can do. "audit" shows whether any secret is still in the state.`
	case r.written:
		return "Changed " + count + `. Commit, and in each workspace run "terraform init", read the plan and apply.`
	}
	return "This would change " + count + ". Run it again with -write to do so."
}

// entry is one block in one root.
type entry struct {
	Root    string `json:"root"`
	Address string `json:"address"`
	To      string `json:"to,omitempty"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Why     string `json:"why,omitempty"`
	WayOut  string `json:"way_out,omitempty"`
}

func (r *report) json() []byte {
	lists := struct {
		Moved []entry `json:"moved"`
		Left  []entry `json:"left"`
	}{[]entry{}, []entry{}}
	for _, c := range r.step.candidates {
		var whys, waysOut []string
		for _, o := range c.obstacles {
			if !slices.Contains(whys, o.why) {
				whys, waysOut = append(whys, o.why), append(waysOut, o.wayOut)
			}
		}
		for _, root := range c.Module.Roots {
			prefix := root.Prefixes[c.Module]
			e := entry{Root: filepath.ToSlash(root.Dir), Address: prefix + c.Address(), Path: filepath.ToSlash(c.File.Path), Line: c.Line}
			if c.moves() {
				e.To = prefix + c.to
				lists.Moved = append(lists.Moved, e)
			} else {
				e.Why, e.WayOut = strings.Join(whys, "\n"), strings.Join(waysOut, "\n")
				lists.Left = append(lists.Left, e)
			}
		}
	}
	for _, unread := range r.step.config.Unread {
		dir := filepath.ToSlash(unread.Dir)
		lists.Left = append(lists.Left, entry{Root: dir, Path: dir, Why: unread.Err.Error(), WayOut: "mend that folder, and run migrate again"})
	}
	text, _ := json.MarshalIndent(lists, "", "  ") // It has only strings and numbers.
	return append(text, '\n')
}

// lineOf gives a block's place as file:line.
func lineOf(block *config.Block) string {
	return fmt.Sprintf("%s:%d", block.File.Path, block.Line)
}
