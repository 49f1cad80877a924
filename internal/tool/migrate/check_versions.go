package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// lockedVersions has the release of each provider that `init` chose, by namespace/name.
type lockedVersions map[string]string

func readLockFile(dir string) (lockedVersions, error) {
	path, locked := filepath.Join(dir, ".terraform.lock.hcl"), lockedVersions{}
	text, err := os.ReadFile(path) //nolint:gosec // The user names the folder.
	if errors.Is(err, fs.ErrNotExist) {
		return locked, nil
	} else if err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() {
		return nil, fmt.Errorf("%s: not valid HCL", path)
	}
	for _, block := range body.Blocks {
		if release := argument(block, "version"); release != nil && len(block.Labels) == 1 {
			_, provider, _ := strings.Cut(block.Labels[0], "/")
			locked[provider] = config.ConstantString(release.Expr)
		}
	}
	return locked, nil
}

// oldestCLI is the first release of Terraform, and of OpenTofu, that has write-only arguments.
const oldestCLI = "1.11"

// constraint is a version constraint in the configuration.
type constraint struct {
	place config.Place
	text  string
}

// constraintsIn returns the constraints of every module by the provider's namespace/name, and those on the CLI under "".
func constraintsIn(configuration *config.Config) map[string][]constraint {
	all := map[string][]constraint{}
	for _, module := range configuration.Modules {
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
	if list := nested(settings.Syntax, "required_providers"); list != nil {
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

// excluding returns the places of the constraints that rule a release out. It remembers them, since every candidate asks.
func (s *step) excluding(subject, release string) []config.Place {
	places, known := s.exclusions[subject+" "+release]
	if !known {
		for _, c := range constraintsIn(s.config)[subject] {
			if excludesFrom(c.text, release) {
				places = append(places, c.place)
			}
		}
		s.exclusions[subject+" "+release] = places
	}
	return places
}

// checkVersions makes sure that the configuration allows the releases that the candidate's move needs.
func (s *step) checkVersions(c *candidate) {
	const upgrade = `allow that version, and run "terraform init -upgrade"`
	for _, place := range s.excluding("", oldestCLI) {
		c.addObstacleAt(place, "its move needs Terraform or OpenTofu "+oldestCLI+" or later, which required_version excludes",
			"allow that version, and upgrade wherever this configuration is applied")
	}
	provider, release, isNeeded := strings.Cut(c.Since, " ")
	if !isNeeded {
		return
	}
	needs := fmt.Sprintf("its move needs %s %s or later", provider, release)
	for _, place := range s.excluding(provider, release) {
		c.addObstacleAt(place, needs+", which this constraint excludes", upgrade)
	}
	// A locked release is a constraint that allows only itself.
	if excludesFrom(s.locked[provider], release) {
		c.addObstacle(c.Line, needs+", and the lock file has an older one", upgrade)
	}
}
