package migrate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// lockedIn returns each release that `init` chose, as a constraint that allows only itself.
func lockedIn(dir string) map[string][]constraint {
	path, locked := filepath.Join(dir, ".terraform.lock.hcl"), map[string][]constraint{}
	text, _ := os.ReadFile(path) //nolint:gosec // A lock file that is missing or damaged is for `init` to mend.
	file, _ := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if body, ok := file.Body.(*hclsyntax.Body); ok {
		for _, block := range body.Blocks {
			if release := argument(block, "version"); release != nil && len(block.Labels) == 1 {
				_, provider, _ := strings.Cut(block.Labels[0], "/")
				locked[provider] = []constraint{{config.Place{Path: path, Line: release.SrcRange.Start.Line}, config.ConstantString(release.Expr)}}
			}
		}
	}
	return locked
}

// oldestCLI is the first release of Terraform, and of OpenTofu, that has write-only arguments.
const oldestCLI = "1.11"

// constraint is a version constraint in the configuration.
type constraint struct {
	place config.Place
	text  string
}

// constraintsIn returns the constraints of a root and its modules by the provider's namespace/name, and those on the CLI under "".
func constraintsIn(root *config.Root) map[string][]constraint {
	all := lockedIn(root.Dir)
	for module := range root.Prefixes {
		for _, block := range module.Blocks {
			add := func(subject string, expr hcl.Expression) {
				place := block.Place()
				place.Line = expr.Range().Start.Line
				all[subject] = append(all[subject], constraint{place, config.ConstantString(expr)})
			}
			if old := block.Argument("version"); block.Kind == config.Provider && old != nil {
				add("hashicorp/"+block.Type, old.Expr)
			}
			if block.Kind != config.Settings {
				continue
			}
			if required := block.Argument("required_version"); required != nil {
				add("", required.Expr)
			}
			for name, entry := range requiredProviders(block) {
				source, settings := "hashicorp/"+name, entriesOf(entry)
				if settings["source"] != nil {
					names := strings.Split(strings.ToLower(config.ConstantString(settings["source"])), "/")
					source = strings.Join(names[max(len(names)-2, 0):], "/")
				}
				add(source, cmp.Or(settings["version"], entry)) // An entry in the old form is the constraint itself.
			}
		}
	}
	return all
}

func requiredProviders(settings *config.Block) map[string]hcl.Expression {
	if inJSON := settings.Argument("required_providers"); inJSON != nil {
		return entriesOf(inJSON.Expr)
	}
	entries := map[string]hcl.Expression{}
	if list := settings.Nested("required_providers"); list != nil {
		for name, entry := range list.Body.Attributes {
			entries[name] = entry.Expr
		}
	}
	return entries
}

// entriesOf returns nothing for an expression that is not written as an object.
func entriesOf(object hcl.Expression) map[string]hcl.Expression {
	items, _ := hcl.ExprMap(object)
	entries := map[string]hcl.Expression{}
	for _, item := range items {
		entries[config.ConstantString(item.Key)] = item.Value
	}
	return entries
}

// excludesFrom reports whether a constraint allows neither a release nor any later one. One that does not parse is left to `init`.
func excludesFrom(text, release string) bool {
	constraints, err := version.NewConstraint(text)
	if err != nil {
		return false
	}
	// If any release will do, then so will the given one, one that the constraint names, or the next after either.
	oldest := version.Must(version.NewVersion(release))
	for _, bound := range append(strings.Split(text, ","), release) {
		named, err := version.NewVersion(strings.Trim(bound, "<>=!~ \t"))
		if err != nil {
			return false
		}
		n := named.Segments()
		next, err := version.NewVersion(fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2]+1))
		isUsable := func(v *version.Version) bool { return !v.LessThan(oldest) && constraints.Check(v) }
		if err != nil || isUsable(named) || isUsable(next) {
			return false
		}
	}
	return true
}

// release names a provider by namespace/name, or the CLI by "", with the oldest version that will do.
type release struct{ provider, version string }

// checkVersions makes sure that every root which reaches the candidate allows the CLI, and the given releases.
func (c *candidate) checkVersions(needed ...release) {
	for _, r := range append(needed, release{"", oldestCLI}) {
		for _, root := range c.Module.Roots {
			for _, place := range c.step.excluding(root, r) {
				c.leaveAt(place, fmt.Sprintf("the move needs %s %s or later, which a version constraint or a lock file excludes",
					cmp.Or(r.provider, "Terraform or OpenTofu"), r.version), `allow that version, and run "terraform init -upgrade"`)
			}
		}
	}
}

type releaseIn struct {
	root *config.Root
	release
}

// excluding returns the places of the constraints that rule a release out. It remembers them, since every candidate asks.
func (s *step) excluding(root *config.Root, r release) []config.Place {
	places, known := s.exclusions[releaseIn{root, r}]
	if !known {
		for _, c := range constraintsIn(root)[r.provider] {
			if excludesFrom(c.text, r.version) {
				places = append(places, c.place)
			}
		}
		slices.SortFunc(places, func(a, b config.Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
		s.exclusions[releaseIn{root, r}] = places
	}
	return places
}
