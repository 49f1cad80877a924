package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// walker finds the references in one argument.
type walker struct {
	block    *Block
	argument []string
	// parents leads from the argument's whole expression to the node in hand.
	parents []hclsyntax.Node
	// iterated has the references in each `for` expression's collection, which its variables stand for.
	iterated map[*hclsyntax.ForExpr][]*Ref
	// instances has the reference of each `for` whose collection is exactly the instances of a block.
	instances map[*hclsyntax.ForExpr]*Ref
}

func (w *walker) Exit(hclsyntax.Node) hcl.Diagnostics {
	w.parents = w.parents[:len(w.parents)-1]
	return nil
}

func (w *walker) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if expr, ok := node.(*hclsyntax.ScopeTraversalExpr); ok {
		if loop := w.loopOf(expr.Traversal.RootName()); loop != nil {
			w.useVariable(loop, expr)
		} else if target, length := w.block.Module.resolve(expr.Traversal); target != nil {
			w.refer(target, expr, length)
		}
	}
	w.parents = append(w.parents, node)
	return nil
}

// loopOf returns the nearest `for` expression that declares a variable of this name.
func (w *walker) loopOf(name string) *hclsyntax.ForExpr {
	for i, parent := range slices.Backward(w.parents) {
		if scope, ok := parent.(hclsyntax.ChildScope); ok {
			if _, declared := scope.LocalNames[name]; declared {
				loop, _ := w.parents[i-1].(*hclsyntax.ForExpr)
				return loop
			}
		}
	}
	return nil
}

func (w *walker) refer(target *Block, expr *hclsyntax.ScopeTraversalExpr, length int) {
	ref := &Ref{From: w.block, To: target, Argument: w.argument, Range: expr.Traversal[:length].SourceRange(), Member: w.member(expr)}
	ref.Parents = append(slices.Clone(w.parents), expr)
	w.block.Refs = append(w.block.Refs, ref)
	w.pass(ref, expr)

	steps := w.steps(expr, length)
	if target.Repetition() != nil && len(steps) > 0 {
		ref.Key, steps = steps[0].span, steps[1:]
	} else if target.Repetition() != nil && w.isCounted() {
		return
	} else if after, isKeyless := w.stepsAfterCall(target, expr); target.Repetition() != nil && isKeyless {
		steps = after
	} else if target.Repetition() != nil && len(w.parents) > 0 {
		if loop, ok := w.parents[len(w.parents)-1].(*hclsyntax.ForExpr); ok {
			if w.instances == nil {
				w.instances = map[*hclsyntax.ForExpr]*Ref{}
			}
			w.instances[loop] = ref
			return
		}
	}
	ref.take(steps)
}

func (w *walker) useVariable(loop *hclsyntax.ForExpr, expr *hclsyntax.ScopeTraversalExpr) {
	for _, ref := range w.iterated[loop] {
		w.pass(ref, expr)
	}
	if ref := w.instances[loop]; ref != nil && expr.Traversal.RootName() == loop.ValVar {
		ref.take(w.steps(expr, 1))
	}
}

// pass records the functions and the loops that receive the reference's value at expr.
func (w *walker) pass(ref *Ref, expr hclsyntax.Expression) {
	for _, parent := range w.parents {
		switch parent := parent.(type) {
		case *hclsyntax.FunctionCallExpr:
			if !slices.Contains(ref.Functions, parent.Name) {
				ref.Functions = append(ref.Functions, parent.Name)
			}
		case *hclsyntax.ForExpr:
			if parent.CollExpr.Range().Overlaps(expr.Range()) && !slices.Contains(w.iterated[parent], ref) {
				w.iterated[parent] = append(w.iterated[parent], ref)
			}
		}
	}
}

func (w *walker) member(expr hclsyntax.Expression) string {
	if len(w.parents) == 0 {
		return ""
	}
	object, ok := w.parents[0].(*hclsyntax.ObjectConsExpr)
	if !ok {
		return ""
	}
	at, _ := slices.BinarySearchFunc(object.Items, expr.Range().End.Byte, func(item hclsyntax.ObjectConsItem, end int) int {
		return item.ValueExpr.Range().End.Byte - end
	})
	if at == len(object.Items) {
		return ""
	}
	return ConstantString(object.Items[at].KeyExpr)
}

// selector is an attribute, an index or a splat. Only an attribute or a constant string index has a name.
type selector struct {
	name    string
	isSplat bool
	span    hcl.Range
}

func selectorOf(traverser hcl.Traverser) selector {
	s := selector{span: traverser.SourceRange()}
	switch traverser := traverser.(type) {
	case hcl.TraverseAttr:
		s.name = traverser.Name
	case hcl.TraverseIndex:
		s.name = stringOf(traverser.Key)
	}
	return s
}

func selectorsOf(traversal hcl.Traversal) []selector {
	var steps []selector
	for _, traverser := range traversal {
		steps = append(steps, selectorOf(traverser))
	}
	return steps
}

// steps returns what follows the first names of a traversal. The parser spreads that over the enclosing nodes.
func (w *walker) steps(expr *hclsyntax.ScopeTraversalExpr, skipped int) []selector {
	return append(selectorsOf(expr.Traversal[skipped:]), stepsAround(expr, w.parents)...)
}

// isCounted reports whether the node in hand is passed to a function that looks at no attribute of an instance.
func (w *walker) isCounted() bool {
	if len(w.parents) == 0 {
		return false
	}
	call, isCall := w.parents[len(w.parents)-1].(*hclsyntax.FunctionCallExpr)
	return isCall && (call.Name == "length" || call.Name == "keys")
}

// stepsAfterCall returns what is taken from the instances in one(x).a, element(x, i).a or values(x)[*].a.
func (w *walker) stepsAfterCall(target *Block, expr hclsyntax.Expression) ([]selector, bool) {
	last := len(w.parents) - 1
	if last < 0 {
		return nil, false
	}
	call, isCall := w.parents[last].(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Args[0] != expr {
		return nil, false
	}
	steps := stepsAround(call, w.parents[:last])
	if call.Name == "values" && len(steps) > 0 {
		return steps[1:], true
	}
	// If any output of a module is ephemeral, all that one() gives of it is.
	return steps, call.Name == "one" && target.Kind != Call || call.Name == "element"
}

func stepsAround(inner hclsyntax.Node, parents []hclsyntax.Node) []selector {
	var steps []selector
	for _, parent := range slices.Backward(parents) {
		source, more := unwrap(parent)
		if source == nil || source != inner {
			break
		}
		steps, inner = append(steps, more...), parent
		if _, isSplat := parent.(*hclsyntax.SplatExpr); isSplat {
			break // What follows applies to the list of results.
		}
	}
	return steps
}

// unwrap splits a node into the expression that it reads from and the steps that it takes, if it is of that sort.
func unwrap(node hclsyntax.Node) (hclsyntax.Node, []selector) {
	switch node := node.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return node.Source, selectorsOf(node.Traversal)
	case *hclsyntax.IndexExpr:
		return node.Collection, []selector{{span: node.BracketRange}}
	case *hclsyntax.SplatExpr:
		var each []selector
		for source, more := unwrap(node.Each); source != nil; source, more = unwrap(source) {
			each = append(more, each...)
		}
		return node.Source, append([]selector{{isSplat: true, span: node.MarkerRange}}, each...)
	}
	return nil, nil
}

func (r *Ref) take(steps []selector) {
	if len(steps) > 0 && steps[0].isSplat && r.To.Kind != Local && r.To.Kind != Variable {
		steps = steps[1:]
	}
	if len(steps) == 0 || steps[0].name == "" {
		r.Whole = true
		return
	}
	pick := Pick{Range: steps[0].span}
	for _, step := range steps {
		if step.name != "" {
			pick.Path = append(pick.Path, step.name)
		}
	}
	r.Picks = append(r.Picks, pick)
}

// NameOf returns the attribute or the string key that a step takes, or "".
func NameOf(traverser hcl.Traverser) string {
	return selectorOf(traverser).name
}
