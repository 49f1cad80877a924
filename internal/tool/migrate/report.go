package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// leftover is a block that this step leaves with a secret in it.
type leftover struct {
	block     *config.Block
	obstacles []obstacle
}

func (s *step) leftovers() []leftover {
	var all []leftover
	for _, module := range s.config.Modules {
		for _, block := range module.Blocks {
			if obstacles := s.obstaclesOf(block); len(obstacles) > 0 {
				all = append(all, leftover{block, obstacles})
			}
		}
	}
	return all
}

func (s *step) obstaclesOf(block *config.Block) []obstacle {
	if c := s.byBlock[block]; c != nil {
		if s.isPlainSetting(c) && !c.holdsOthersBack {
			return nil
		}
		return c.obstacles
	}
	if block.Kind == config.Variable && block.Module == s.config.Root && block.Is("sensitive") && !block.Is("ephemeral") {
		return []obstacle{{block.Place(), "it is a root variable, which a saved plan holds",
			"set ephemeral = true once every use takes that, and give the value to both plan and apply"}}
	}
	for _, i := range s.instances[block] {
		for _, name := range slices.Sorted(maps.Keys(i.all())) {
			if !i.holds(name) {
				continue
			}
			if row, isSecret := s.table.decidingRow(i, name); isSecret && row.Trait != kinds.Doubtful && i.holdsText(name) {
				return []obstacle{{block.Place(), "migrate has no safe rewrite for its " + name, cmp.Or(row.Fix, "none yet")}}
			}
		}
	}
	return nil
}

// isPlainSetting reports whether the states show a block to be of a sort that is not meant for secrets, such as a String parameter.
func (s *step) isPlainSetting(c *candidate) bool {
	return len(c.instances) > 0 && !slices.ContainsFunc(c.instances, func(i *instance) bool {
		row, _ := s.table.decidingRow(i, c.secrets[0])
		return row.Trait != kinds.Doubtful
	})
}

func (s *step) report(changes []change, written bool) string {
	var out strings.Builder
	if !written {
		for _, c := range changes {
			path := filepath.ToSlash(c.path)
			before := "a/" + path
			if c.before == nil {
				before = "/dev/null"
			}
			out.Write(diff.Diff(before, c.before, "b/"+path, c.after))
		}
	}
	section := func(title string) {
		if out.Len() > 0 {
			out.WriteString("\n")
		}
		out.WriteString(title + "\n")
	}
	if len(changes) > 0 {
		section("In this step:")
		for _, c := range s.candidates {
			if c.outcome != "" {
				fmt.Fprintf(&out, "  %s: %s %s.\n", lineOf(c.Block), c.FullAddress(), c.outcome)
			}
		}
	}
	if slices.ContainsFunc(s.candidates, func(c *candidate) bool { return c.free() && c.storing() }) {
		section("Before you apply, give each new " + secretType + " a name that tells your environments apart,\n" +
			"in place of its name_prefix, and a kms_key_id if you use your own key. A later change of name replaces the secret.")
	}
	leftovers := s.leftovers()
	if len(leftovers) > 0 {
		section("Left for a person:")
	}
	for _, left := range leftovers {
		fmt.Fprintf(&out, "  %s (%s)\n", left.block.FullAddress(), lineOf(left.block))
		for _, o := range left.obstacles {
			fmt.Fprintf(&out, "    %s:%d: %s.\n      Way out: %s.\n", o.place.Path, o.place.Line, o.why, o.wayOut)
		}
	}
	switch {
	case len(changes) == 0:
		section(`Nothing is left that migrate can do. "audit" shows whether any secret is still in the state.`)
	case written:
		section("Changed " + countFiles(changes) +
			`. Run "terraform init", read the plan, apply it in every workspace, and run migrate again.`)
	default:
		section(fmt.Sprintf("This would change %s. Run it again with -write to do so.", countFiles(changes)))
	}
	return out.String()
}

// lineOf gives a block's place as file:line.
func lineOf(block *config.Block) string {
	return fmt.Sprintf("%s:%d", block.File.Path, block.Line)
}

func countFiles(changes []change) string {
	if len(changes) == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", len(changes))
}
