package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Ref is one reference from a block to another in the same module.
type Ref struct {
	From, To *Block
	// Argument names the nested blocks that the reference is in, and then the argument.
	// The for_each of a dynamic block is "dynamic", "for_each".
	Argument []string
	// Member is the key that it is under, where the whole argument is written as an object.
	Member string
	// Range covers the address alone, without a key or an attribute.
	Range hcl.Range
	// Key covers the instance key that follows, brackets included. It is empty if there is none.
	Key hcl.Range

	// Picks are the attributes that are taken from To. There can be several in a `for` over its instances.
	Picks []Pick
	// Whole says that To is also used as a whole, so that any attribute may be.
	Whole bool
	// Functions are those that the value is passed to, within this argument.
	Functions []string
	// Parents lead from the argument's whole expression down to the reference itself.
	Parents []hclsyntax.Node
}

// Pick is an attribute that a reference takes.
type Pick struct {
	// Path is its name, and the names that follow it. Indexes are left out.
	Path []string
	// Range covers the first name, with its dot or brackets.
	Range hcl.Range
}

// Takes reports whether the reference may read the given attribute.
func (r *Ref) Takes(name string) bool {
	return r.Whole || slices.ContainsFunc(r.Picks, func(pick Pick) bool { return pick.Path[0] == name })
}

// In reports whether the reference is in the argument with the given dotted path.
func (r *Ref) In(argument string) bool {
	return strings.Join(r.Argument, ".") == argument
}

// link finds the block's references, and records each at the block that it names.
func (b *Block) link() {
	switch {
	case b.Kind == Moved, b.Kind == Removed && b.Syntax != nil:
		// Their addresses are of the past. Target resolves them.
	case b.Syntax == nil:
		b.linkJSON()
	case b.Kind == Local:
		b.linkExpression(b.Syntax.Body.Attributes[b.Name].Expr, []string{"value"})
	default:
		b.linkBody(b.Syntax.Body, nil)
		b.linkEachValue()
	}
	for _, ref := range b.Refs {
		ref.To.Uses = append(ref.To.Uses, ref)
		if ref.To.Kind != Call || ref.In("depends_on") {
			continue
		}
		for _, output := range ref.outputs() {
			output.Uses = append(output.Uses, ref)
		}
	}
}

// outputs returns those that a reference to a module block may read.
func (r *Ref) outputs() []*Block {
	var outputs []*Block
	if r.Whole {
		return slices.DeleteFunc(slices.Clone(r.To.Callee.Blocks), func(b *Block) bool { return b.Kind != Output })
	}
	for _, pick := range r.Picks {
		if output := r.To.Callee.Block("output." + pick.Path[0]); output != nil && !slices.Contains(outputs, output) {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

func (b *Block) linkBody(body *hclsyntax.Body, path []string) {
	for _, argument := range Arguments(body) {
		namesNoValue := argument.Name == "ignore_changes" || b.Kind == Import && argument.Name == "to"
		switch list, isList := argument.Expr.(*hclsyntax.TupleConsExpr); {
		case namesNoValue:
		case argument.Name == "depends_on" && isList:
			for _, entry := range list.Exprs {
				b.linkExpression(b.File.Unquoted(entry), []string{argument.Name})
			}
		default:
			b.linkExpression(argument.Expr, append(slices.Clip(path), argument.Name))
		}
	}
	for _, nested := range body.Blocks {
		name, content := Nested(nested)
		if content != nested.Body {
			for _, argument := range Arguments(nested.Body) {
				b.linkExpression(argument.Expr, []string{"dynamic", argument.Name})
			}
		}
		b.linkBody(content, append(slices.Clip(path), name))
	}
}

// Unquoted returns the reference inside an entry of depends_on or ignore_changes, which old code puts in quotes.
func (f *File) Unquoted(entry hclsyntax.Expression) hclsyntax.Expression {
	if quoted, ok := entry.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
		inside := quoted.Parts[0].Range()
		if reference, diags := hclsyntax.ParseExpression(inside.SliceBytes(f.Source), f.Path, inside.Start); !diags.HasErrors() {
			return reference
		}
	}
	return entry
}

// linkEachValue narrows `for_each = other.block` to the attributes that each.value takes from it.
func (b *Block) linkEachValue() {
	at := slices.IndexFunc(b.Refs, func(ref *Ref) bool {
		return ref.In("for_each") && len(ref.Parents) == 1 && ref.Whole && ref.Key.Empty() && ref.To.Repetition() != nil
	})
	if at < 0 {
		return
	}
	ref := b.Refs[at]
	ref.Whole = false
	_ = hclsyntax.VisitAll(b.Syntax.Body, func(node hclsyntax.Node) hcl.Diagnostics { // It reports nothing.
		if expr, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && expr.Traversal.RootName() == "each" {
			if steps := selectorsOf(expr.Traversal[1:]); len(steps) > 0 && steps[0].name == "value" {
				ref.take(steps[1:])
			}
		}
		return nil
	})
}

func (b *Block) linkExpression(expr hclsyntax.Expression, argument []string) {
	_ = hclsyntax.Walk(expr, &walker{block: b, argument: argument, iterated: map[*hclsyntax.ForExpr][]*Ref{}}) // It reports nothing.
}

// linkJSON reads each string both as a template and as a bare reference, since only a schema says which it is.
func (b *Block) linkJSON() {
	for _, argument := range inOrder(b.arguments) {
		name, first := argument.Name, len(b.Refs)
		if b.Kind == Local {
			name = "value"
		}
		for _, value := range cty.DeepValues(Constant(argument.Expr)) {
			texts := []string{stringOf(value)}
			if value.IsKnown() && !value.IsNull() && value.Type().IsObjectType() {
				for key := range value.Type().AttributeTypes() {
					texts = append(texts, key)
				}
			}
			for _, text := range texts {
				if !strings.Contains(text, "{") && strings.Contains(text, ".") {
					text = "${" + text + "}"
				}
				if expr, diags := hclsyntax.ParseTemplate([]byte(text), b.File.Path, hcl.InitialPos); !diags.HasErrors() {
					b.linkExpression(expr, []string{name})
				}
			}
		}
		for _, ref := range b.Refs[first:] {
			ref.Range = argument.Range
		}
	}
}

// resolve returns the block that a traversal starts with, and the number of steps that name it.
func (m *Module) resolve(traversal hcl.Traversal) (*Block, int) {
	names := []string{traversal.RootName()}
	count := 2
	if names[0] == "data" || names[0] == "ephemeral" || names[0] == "resource" {
		count = 3
	}
	if len(traversal) < count || names[0] == "output" || names[0] == "provider" {
		return nil, 0
	}
	for _, next := range traversal[1:count] {
		names = append(names, selectorOf(next).name)
	}
	return m.Block(strings.TrimPrefix(strings.Join(names, "."), "resource.")), count
}
