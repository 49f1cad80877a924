package migrate

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// checkProviderCycles looks at the blocks that a provider's settings come from. Mayfly's
// settings are copied from those, and a provider cannot be configured by its own resources.
func (s *step) checkProviderCycles() {
	var settings []*config.Block
	for _, c := range s.candidates {
		for _, peer := range s.providers.peersOf(c.route) {
			if c.free() && !slices.Contains(settings, peer) {
				settings = append(settings, peer)
			}
		}
	}
	for _, block := range s.config.Root.Blocks {
		if block.Kind == config.Provider && block.Type == providerName {
			settings = append(settings, block)
		}
	}
	needed := config.Dependencies(settings)
	for _, c := range s.candidates {
		if !needed[c.Block] || !c.free() {
			continue
		}
		// A data source can be read through a configuration that has only its own provider's settings.
		c.route.awsOnly = c.Way == kinds.Read && c.Module == s.config.Root && c.route.peer == aws
		if !c.route.awsOnly || s.providers.check(c.route).err != nil {
			c.addObstacle(c.Line, "a provider's settings depend on it, and Mayfly's provider takes the same settings",
				byHand+", with a second configuration of Mayfly")
		}
	}
}

// checkOrder leaves a data source alone if a depends_on that involves a module may delay it until its secret is written.
// Such a depends_on does not delay an ephemeral resource, which would read the old value or find none.
func (s *step) checkOrder(c *candidate) {
	check := func(ref *config.Ref) {
		if !ref.In("depends_on") {
			return
		}
		if writer := s.writersIn(ref.To)[service(c.To)]; writer != nil {
			c.addObstacleAt(ref.Place(),
				"it is read after "+writer.FullAddress()+", by a depends_on that would not hold an ephemeral resource back",
				byHand+", and give the writer's version to wait_for")
		}
	}
	for _, ref := range c.Refs {
		// Only a dependency on a module is an obstacle, since the rewrite turns one on a resource into wait_for.
		if ref.To.Kind == config.Call {
			check(ref)
		}
	}
	seen := map[*config.Module]bool{}
	for modules := []*config.Module{c.Module}; len(modules) > 0; modules = modules[1:] {
		for _, call := range modules[0].Callers {
			for _, ref := range call.Refs {
				check(ref)
			}
			if !seen[call.Module] {
				seen[call.Module], modules = true, append(modules, call.Module)
			}
		}
	}
}

// service returns the word after the provider's name in a type, such as "ssm".
func service(resourceType string) string {
	_, rest, _ := strings.Cut(resourceType, "_")
	word, _, _ := strings.Cut(rest, "_")
	return word
}

// writersIn returns, by service, a resource that writes secrets: the block itself, or one in the module that it calls.
func (s *step) writersIn(block *config.Block) map[string]*config.Block {
	if block.Callee == nil {
		switch move := s.table.moveOf(kindOf(block)); {
		case block.Kind != config.Resource:
		case move != nil && move.Way == kinds.Copy:
			return map[string]*config.Block{service(move.To): block}
		case strings.HasPrefix(block.Type, providerName+"_"):
			return map[string]*config.Block{service(block.Type): block}
		}
		return nil
	}
	if s.writers[block.Callee] == nil {
		found := map[string]*config.Block{}
		for _, inner := range block.Callee.Blocks {
			maps.Copy(found, s.writersIn(inner))
		}
		s.writers[block.Callee] = found
	}
	return s.writers[block.Callee]
}
