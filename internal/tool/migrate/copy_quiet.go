package migrate

// An update puts off the data sources that wait for a block. Most copies move with none, and the functions here prove which.

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

func (p *secretCopy) movesWithNoUpdate() bool {
	// These need an update to record a pin, or to claim keys of a shared Secret.
	isQuiet := !p.needsPin() && p.kind.reader != nil
	p.kind.form.walk(p.Syntax.Body, "", func(name string, value *hclsyntax.Attribute, _ *hclsyntax.Block) {
		// The moved state has null for what is empty, and the tier that SSM chose.
		switch {
		case value == nil:
		case name == "overwrite":
			isQuiet = false
		case matchesAny(name, "description", "allowed_pattern"):
			isQuiet = isQuiet && p.Module.Always(value.Expr, isNeverEmpty)
		case matchesAny(name, "tags", "metadata.labels", "metadata.annotations"):
			isQuiet = isQuiet && p.Module.Always(value.Expr, hasAnItem)
		case name == "tier":
			isQuiet = isQuiet && p.Module.Always(value.Expr, func(o config.Origin) bool {
				return matchesAny(config.ConstantString(o.Expr), "Standard", "Advanced")
			})
		}
	})
	// Terraform forgets in a move which arguments were sensitive, and shows an update to mark them again.
	return isQuiet && !slices.ContainsFunc(p.Refs, func(ref *config.Ref) bool {
		return p.step.isSensitive(ref) && !p.takes(ref) && p.kind.form.keeps(ref.Argument[0])
	})
}

// hasAnItem reports whether an origin is a map with an item that is not null.
func hasAnItem(o config.Origin) bool {
	isWrittenOut := func(o config.Origin) bool {
		object, ok := o.Expr.(*hclsyntax.ObjectConsExpr)
		return ok && slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool { return !showsNull(o.Module, item.ValueExpr) })
	}
	if call, ok := o.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
		return slices.ContainsFunc(call.Args, func(part hclsyntax.Expression) bool { return o.Module.Always(part, isWrittenOut) })
	}
	return isWrittenOut(o)
}

// isSensitive reports whether a reference may read a secret, or a value that the code calls sensitive.
func (s *step) isSensitive(ref *config.Ref) bool {
	if s.sensitive != nil {
		return s.sensitive[ref]
	}
	var start []*config.Ref
	for _, module := range s.config.Modules {
		for _, block := range module.Blocks {
			isMarked := block.Is("sensitive") || s.byBlock[block] != nil
			for _, use := range block.Uses {
				if isMarked || slices.Contains(use.Functions, "sensitive") {
					start = append(start, use)
				}
			}
		}
	}
	s.sensitive = map[*config.Ref]bool{}
	for _, reached := range config.Follow(start) {
		s.sensitive[reached] = true
	}
	return s.sensitive[ref]
}
