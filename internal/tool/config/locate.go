package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/statefile"
)

// Place is a line of a configuration.
type Place struct {
	// Path starts with the folder that was given to Load.
	Path string
	Line int
	// Source is set if the line is in someone else's module.
	Source string
	// Call is then the module block, in the user's own files, that brings it in.
	Call *Place
}

// Find returns the block of an address such as module.app["eu"].aws_ssm_parameter.key[0] in the first root, or nil.
func (c *Config) Find(address string) *Block {
	block, _ := c.Roots[0].Module.Find(address)
	return block
}

// Find returns the block of an address, or nil. It also returns the first call on the way that leads to someone else's module.
func (m *Module) Find(address string) (block, foreignCall *Block) {
	address = statefile.BlockOf(address)
	for {
		names := strings.SplitN(address, ".", 3)
		if names[0] != "module" || len(names) < 3 {
			return m.Block(address), foreignCall
		}
		call := m.Block("module." + names[1])
		if call == nil {
			return nil, foreignCall
		}
		if foreignCall == nil && call.Callee.Source != "" {
			foreignCall = call
		}
		m, address = call.Callee, names[2]
	}
}

// Target returns the block that an argument of a `moved`, `import` or `removed` block names, or nil.
func (b *Block) Target(argument string) *Block {
	if b.Argument(argument) == nil {
		return nil
	}
	address := b.Literal(argument) // As JSON has it.
	if b.Syntax != nil {
		address = strings.Join(Names(b.Syntax.Body.Attributes[argument].Expr), ".")
	}
	block, _ := b.Module.Find(address)
	return block
}

// Names returns the names in an expression such as a.b[each.key].c, and leaves out its indexes.
func Names(expr hclsyntax.Node) []string {
	var names []string
	for _, traverser := range NameSteps(expr) {
		if root, ok := traverser.(hcl.TraverseRoot); ok {
			names = append(names, root.Name)
		} else {
			names = append(names, selectorOf(traverser).name)
		}
	}
	return names
}

// NameSteps returns the step of each of Names.
func NameSteps(expr hclsyntax.Node) hcl.Traversal {
	var steps, written hcl.Traversal
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		written = expr.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		steps, written = NameSteps(expr.Source), expr.Traversal
	case *hclsyntax.IndexExpr:
		steps = NameSteps(expr.Collection)
	}
	for _, traverser := range written {
		if _, isIndex := traverser.(hcl.TraverseIndex); !isIndex {
			steps = append(steps, traverser)
		}
	}
	return steps
}

// Locate says where an address is written. Given the names on the way to an
// attribute, without list indexes, it goes as far along them as the block does.
func (c *Config) Locate(address string, attribute ...string) (Place, bool) {
	block, foreignCall := c.Roots[0].Module.Find(address)
	switch {
	case block == nil && foreignCall != nil && len(foreignCall.Callee.Files) == 0:
		// The module is not installed, so its call is all that there is to point at.
		place := foreignCall.placeAt(foreignCall.Line, foreignCall)
		place.Source = foreignCall.Callee.Source
		return place, true
	case block == nil:
		return Place{}, false
	}
	return block.placeAt(block.lineOf(attribute), foreignCall), true
}

func (b *Block) lineOf(attribute []string) int {
	line := b.Line
	if b.Syntax == nil || b.Kind == Local {
		if len(attribute) > 0 && b.Argument(attribute[0]) != nil {
			return b.Argument(attribute[0]).Range.Start.Line
		}
		return line
	}
	body := b.Syntax.Body
	for i, name := range attribute {
		if argument := body.Attributes[name]; argument != nil {
			return lineWithin(argument.Expr, attribute[i+1:], argument.SrcRange.Start.Line)
		}
		var found *hclsyntax.Body
		for _, nested := range body.Blocks {
			if nestedName, content := Nested(nested); nestedName == name && found == nil {
				found, line = content, nested.TypeRange.Start.Line
			}
		}
		if body = found; body == nil {
			break
		}
	}
	return line
}

func lineWithin(expr hclsyntax.Expression, keys []string, line int) int {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok && len(keys) > 0 {
		for _, item := range object.Items {
			if ConstantString(item.KeyExpr) == keys[0] {
				return lineWithin(item.ValueExpr, keys[1:], item.KeyExpr.Range().Start.Line)
			}
		}
	}
	return line
}

// Place says where the block starts.
func (b *Block) Place() Place {
	return b.placeAt(b.Line, b.Module.foreignCall())
}

// Place says where the reference is written.
func (r *Ref) Place() Place {
	return r.From.placeAt(r.Range.Start.Line, r.From.Module.foreignCall())
}

func (m *Module) foreignCall() *Block {
	var call *Block
	for ; m.Source != "" && len(m.Callers) > 0; m = call.Module {
		call = m.Callers[0]
	}
	return call
}

func (b *Block) placeAt(line int, foreignCall *Block) Place {
	place := Place{Path: b.File.Path, Line: line, Source: b.Module.Source}
	if foreignCall != nil {
		place.Call = &Place{Path: foreignCall.File.Path, Line: foreignCall.Line}
	}
	return place
}
