package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

// The plan of a move does not know a carried value, and puts off each data source that waits for a
// block which it changes. The checks here leave a block if such an unknown value could do harm.

// checkUnknown looks at one place that receives a carried value.
func (c *candidate) checkUnknown(ref *config.Ref) {
	user := ref.From
	c.updates = append(c.updates, user)
	switch isReader := user.Kind == config.Ephemeral || user.Kind == config.Data; {
	case user.Kind == config.Provider, isReader && c.step.isHarmfulIfUnknown(user.Uses, map[*config.Block]bool{}):
		c.leaveAt(ref.Place(), "the value configures a provider, which could not sign in while the plan of the move does not know it",
			"apply the rest first. Then, in a commit of its own, put null in that place, run migrate, name the new ephemeral resource "+
				"in place of the null, and apply with -target for the old block and its successor before you apply the whole")
	case !isMayflys(user) || user.Kind != config.Resource || ignores(user, ref.Argument[0]):
	case user.Has("immutable") && !config.Constant(user.Argument("immutable").Expr).RawEquals(cty.False),
		c.step.isHarmfulIfUnknown(usesOfWrites(user), map[*config.Block]bool{}):
		c.leaveAt(ref.Place(), "the value goes to a sink that has moved already, and a plan that does not know it could replace something",
			"put that argument under ignore_changes until the move has been applied")
	}
}

// usesOfWrites returns the uses of those attributes of a sink that are unknown whenever it may write.
func usesOfWrites(sink *config.Block) []*config.Ref {
	return slices.DeleteFunc(slices.Clone(sink.Uses), func(use *config.Ref) bool {
		takesOne := slices.ContainsFunc([]string{"version", "version_id", "changed_at"}, use.Takes)
		return !takesOne && (sink.Type != versionType || !use.Takes("id"))
	})
}

// isHarmfulIfUnknown reports whether unknown values in these uses could replace a resource or fail a plan.
// With no schema to go by, it trusts only the arguments that change in place wherever they occur.
func (s *step) isHarmfulIfUnknown(uses []*config.Ref, seen map[*config.Block]bool) bool {
	return slices.ContainsFunc(config.Follow(uses), func(ref *config.Ref) bool {
		switch from := ref.From; {
		case ref.Carrier() != nil, from.Kind == config.Output, ref.In("depends_on") && from.Kind == config.Resource, seen[from]:
			return false
		case matchesAny(ref.Argument[0], "count", "for_each"):
			return true
		case from.Kind == config.Data, from.Kind == config.Ephemeral:
			seen[from] = true
			return s.isHarmfulIfUnknown(from.Uses, seen)
		}
		inPlace := matchesAny(ref.Argument[0], "*policy", "*policies", "policy_document", "tags", "*_wo*") || s.taker(ref) != nil
		return ref.From.Kind != config.Resource || !inPlace || triggerOf(ref.From) != nil
	})
}

// triggerOf returns a replace_triggered_by that names a block, or nil.
func triggerOf(block *config.Block) *config.Ref {
	if at := slices.IndexFunc(block.Uses, func(use *config.Ref) bool { return use.In("lifecycle.replace_triggered_by") }); at >= 0 {
		return block.Uses[at]
	}
	return nil
}

// checkDeferrals leaves a block whose move would put a harmful data source off until apply.
func (s *step) checkDeferrals(candidates []*candidate) {
	var dependsOn []*config.Ref
	namedBy, atRisk := map[*config.Block]*config.Ref{}, map[*config.Block]bool{}
	isUpdated := map[*config.Block]bool{}
	for _, c := range candidates {
		for _, block := range c.updates {
			isUpdated[block] = block.Kind == config.Resource
		}
	}
	for _, module := range s.config.Modules {
		for _, block := range module.Blocks {
			for _, ref := range block.Refs {
				waits := block.Kind == config.Data || block.Kind == config.Ephemeral || block.Kind == config.Call && ref.In("depends_on")
				// A depends_on to or from a module waits for all that leads to its target as well.
				isTransitive := ref.In("depends_on") && (block.Kind == config.Call || ref.To.Kind == config.Call)
				if waits && isTransitive && s.isAtRisk(block, atRisk) {
					dependsOn = append(dependsOn, ref)
				} else if waits && isUpdated[ref.To] && s.isAtRisk(block, atRisk) {
					namedBy[ref.To] = ref
				}
			}
		}
	}
	awaitedBy := config.Dependencies(dependsOn)
	for _, c := range candidates {
		for _, block := range c.updates {
			if ref := triggerOf(block); ref != nil && block != c.Block {
				c.leaveAt(ref.Place(), "the move updates a block that replace_triggered_by names",
					"take it out of replace_triggered_by until the move has been applied")
			}
			if ref := cmp.Or(awaitedBy[block], namedBy[block]); ref != nil {
				wayOut := "take that depends_on out until the move has been applied, since all that it waits for exists by now"
				if !ref.In("depends_on") {
					wayOut = "at the line shown, put what it takes from " + block.Address() + " in a local value, and name that"
				}
				c.leaveAt(ref.Place(), fmt.Sprintf("the move would put off the reads of %s until apply, and what is named from them could be replaced",
					ref.From.FullAddress()), wayOut)
			}
		}
	}
}

// isAtRisk reports whether putting off a data source, or those in a module, could do harm.
func (s *step) isAtRisk(block *config.Block, known map[*config.Block]bool) bool {
	if answer, isKnown := known[block]; isKnown {
		return answer
	}
	if block.Callee == nil {
		known[block] = s.isHarmfulIfUnknown(block.Uses, map[*config.Block]bool{block: true})
	} else {
		isUnseen := len(block.Callee.Files) == 0
		known[block] = isUnseen || slices.ContainsFunc(block.Callee.Blocks, func(inner *config.Block) bool {
			return (inner.Kind == config.Data || inner.Kind == config.Call) && s.isAtRisk(inner, known)
		})
	}
	return known[block]
}
