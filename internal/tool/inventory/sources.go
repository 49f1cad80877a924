package inventory

import (
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// A state lists all that a resource depends on, directly or not, and does not say which attributes it uses.
// A parameter that takes only a database's address thus also lists the source of the database's password.

// graph has the dependencies of each block of one state.
type graph struct {
	dependencies map[string][]string
	// yields remembers the answers of yieldsSecrets.
	yields map[string]bool
}

func graphOf(document *statefile.Document) graph {
	g := graph{map[string][]string{}, map[string]bool{}}
	for _, o := range document.Objects {
		g.dependencies[statefile.BlockOf(o.Address)] = o.Dependencies
	}
	return g
}

// sources returns the blocks that feed a resource for certain, and the nearest of those behind which more may lie.
func (g graph) sources(dependencies []string) (fedBy, via []string) {
	isBehind := map[string]bool{}
	for _, block := range dependencies {
		for _, further := range g.dependencies[block] {
			isBehind[further] = isBehind[further] || !g.yieldsSecrets(block)
		}
	}
	nearest := slices.DeleteFunc(slices.Clone(dependencies), func(block string) bool { return isBehind[block] })
	// What one of Mayfly's resources writes can reach another only by being read.
	isRead := slices.ContainsFunc(nearest, func(block string) bool {
		return (strings.HasPrefix(kindOf(block), "ephemeral.") || strings.HasPrefix(kindOf(block), "data.")) && g.yieldsSecrets(block)
	})
	fedBy = []string{}
	for _, block := range nearest {
		isMayflys := strings.HasPrefix(kindOf(block), "mayfly_") && kindOf(block) != receipt
		if g.yieldsSecrets(block) || isMayflys && isRead {
			fedBy = append(fedBy, block)
		} else if isMayflys || slices.ContainsFunc(g.dependencies[block], g.yieldsSecrets) {
			via = append(via, block)
		}
	}
	return fedBy, via
}

// yieldsSecrets tells a block that a value can come from, from one that a sink only depends on, such as its namespace.
func (g graph) yieldsSecrets(block string) bool {
	kind := kindOf(block)
	if _, known := g.yields[kind]; !known {
		_, isSource := kinds.For(kind).Yields()
		mayBeSecret := slices.Contains([]string{"random_string", "random_id", "random_uuid"}, kind)
		g.yields[kind] = isSource || mayBeSecret || strings.HasPrefix(kind, "ephemeral.")
	}
	return g.yields[kind]
}

// kindOf returns the type of a block, with "data." or "ephemeral." before it where that applies.
func kindOf(block string) string {
	names := strings.Split(block, ".")
	for len(names) > 2 && names[0] == "module" {
		names = names[2:]
	}
	return strings.Join(names[:len(names)-1], ".")
}
