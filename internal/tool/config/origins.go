package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Origin is an expression with the module whose names it uses.
type Origin struct {
	Module *Module
	Expr   hcl.Expression
}

// Origins returns each expression whose value this one may take, through
// conditions, local values, outputs and all the calls of a module. It stops at a root's variables.
func (m *Module) Origins(expr hcl.Expression) []Origin {
	var found []Origin
	seen := map[*Block]bool{}
	for queue := []Origin{{m, expr}}; len(queue) > 0; queue = queue[1:] {
		module, next := queue[0].Module, []hcl.Expression(nil)
		switch expr := queue[0].Expr.(type) {
		case *hclsyntax.ParenthesesExpr:
			next = []hcl.Expression{expr.Expression}
		case *hclsyntax.TemplateWrapExpr:
			next = []hcl.Expression{expr.Wrapped}
		case *hclsyntax.ConditionalExpr:
			next = []hcl.Expression{expr.TrueResult, expr.FalseResult}
		case *hclsyntax.ScopeTraversalExpr:
			if carrier := module.carrierOf(expr.Traversal); carrier != nil {
				if seen[carrier] {
					continue
				} else if inputs := carrier.inputs(); inputs != nil {
					seen[carrier], queue = true, append(queue, inputs...)
					continue
				}
			}
		}
		for _, expr := range next {
			queue = append(queue, Origin{module, expr})
		}
		if next == nil {
			found = append(found, queue[0])
		}
	}
	return found
}

// carrierOf returns the block or the module's output that a traversal names as a whole, or nil.
func (m *Module) carrierOf(traversal hcl.Traversal) *Block {
	block, length := m.resolve(traversal)
	if block != nil && block.Repetition() != nil {
		length++
	}
	switch {
	case block != nil && block.Kind == Call && len(traversal) == length+1:
		return block.Callee.Block("output." + NameOf(traversal[length]))
	case len(traversal) == length:
		return block
	}
	return nil
}

// inputs returns what a local value, an output or a variable is given, or nil if the configuration does not show all of that.
func (b *Block) inputs() []Origin {
	switch {
	case b.Overridden, b.Syntax == nil:
		return nil
	case b.Kind == Local, b.Kind == Output && b.Argument("value") != nil:
		return []Origin{{b.Module, b.Argument("value").Expr}}
	case b.Kind != Variable || b.Module.IsRoot() || b.Module.WhyNotEditable != "" || b.RefusesNull():
		return nil
	}
	var inputs []Origin
	for _, call := range b.Module.Callers {
		switch given, fallback := call.Argument(b.Name), b.Argument("default"); {
		case call.Overridden, call.Syntax == nil, given == nil && fallback == nil:
			return nil
		case given != nil:
			inputs = append(inputs, Origin{call.Module, given.Expr})
		default:
			inputs = append(inputs, Origin{b.Module, fallback.Expr})
		}
	}
	return inputs
}

// RefusesNull reports whether a variable has nullable = false.
func (b *Block) RefusesNull() bool {
	return b.Kind == Variable && b.constant("nullable").RawEquals(cty.False)
}

// Always reports whether every origin of an expression passes a test.
func (m *Module) Always(expr hcl.Expression, test func(Origin) bool) bool {
	return !slices.ContainsFunc(m.Origins(expr), func(origin Origin) bool { return !test(origin) })
}

// Block returns the block that the origin is a reference to, with the number of steps that follow its name. It may return nil.
func (o Origin) Block() (block *Block, steps int) {
	expr, ok := o.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return nil, 0
	}
	block, length := o.Module.resolve(expr.Traversal)
	return block, len(expr.Traversal) - length
}
