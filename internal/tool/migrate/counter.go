package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// A peer sends a write-only argument only when the number beside it changes. So
// an argument switches only if that number can follow the value, which must come
// unmixed from a generator or a data source. The number takes the same way through
// the modules as the value.

// counter is one reference on the way from such an argument back to its source.
type counter struct {
	ref *config.Ref
	// source is set if the reference names the generator or the data source.
	source *candidate
	// carrier is otherwise the variable or the output that it names, and inputs are what that receives.
	carrier *config.Block
	inputs  []*counter
}

func (s *step) findCounter(c *candidate) {
	value := argument(c.Syntax, c.secrets[0])
	if c.counter = s.trace(c.Block, value.Expr, nil); c.counter == nil {
		c.addObstacle(value.SrcRange.Start.Line,
			value.Name+" does not come straight from a generator, a secret or a parameter, so no counter could follow its changes",
			fmt.Sprintf("%s, and raise %s whenever the value changes", c.fix, value.Name+c.Pin))
	}
}

// trace returns nil if the expression has no single source. visited guards against a cycle.
func (s *step) trace(block *config.Block, expr hclsyntax.Expression, visited []*config.Block) *counter {
	ref := soleReference(block, expr)
	if ref == nil || slices.Contains(visited, ref.To) || whyNotEditable(ref.To) != "" {
		return nil
	}
	to, visited := ref.To, append(slices.Clip(visited), ref.To)
	found := &counter{ref: ref}
	switch {
	case s.byBlock[to] != nil:
		if found.source = s.byBlock[to]; !found.source.hasCounter() {
			return nil
		}
	case to.Kind == config.Local:
		return s.trace(to, memberTaken(argument(to.Syntax, to.Name).Expr, ref), visited)
	case to.Kind == config.Variable && len(to.Module.Callers) > 0:
		found.carrier = to
		for _, call := range to.Module.Callers {
			found.inputs = append(found.inputs, s.traceArgument(call, to.Name, visited))
		}
	case to.Kind == config.Call && len(ref.Picks) == 1:
		found.carrier = to.Callee.Block("output." + ref.Picks[0].Path[0])
		found.inputs = []*counter{s.traceArgument(found.carrier, "value", visited)}
	default:
		return nil
	}
	if slices.Contains(found.inputs, nil) {
		return nil
	}
	return found
}

func (s *step) traceArgument(block *config.Block, name string, visited []*config.Block) *counter {
	if block == nil || whyNotEditable(block) != "" || block.Argument(name) == nil {
		return nil
	}
	return s.trace(block, argument(block.Syntax, name).Expr, visited)
}

func (c *candidate) hasCounter() bool {
	readsCurrent := c.Argument("version_id") == nil && (c.Argument("version_stage") == nil || c.Literal("version_stage") == "AWSCURRENT")
	return c.Way == kinds.Generate || c.Revision != "" && readsCurrent
}

// memberTaken narrows an expression that is written as an object to the member that a reference takes.
func memberTaken(expr hclsyntax.Expression, ref *config.Ref) hclsyntax.Expression {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok && len(ref.Picks) == 1 {
		for _, item := range object.Items {
			if config.ConstantString(item.KeyExpr) == ref.Picks[0].Path[0] {
				return item.ValueExpr
			}
		}
	}
	return expr
}

// soleReference returns the reference whose value an expression only takes a fixed part of, or nil.
func soleReference(block *config.Block, expr hclsyntax.Expression) *config.Ref {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		for _, ref := range block.Refs {
			namesOneInstance := ref.To.Repetition() == nil || !ref.Key.Empty()
			if ref.Range.Start.Byte == expr.SrcRange.Start.Byte && namesOneInstance {
				return ref
			}
		}
	case *hclsyntax.ParenthesesExpr:
		return soleReference(block, expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return soleReference(block, expr.Wrapped)
	case *hclsyntax.RelativeTraversalExpr:
		return soleReference(block, expr.Source)
	case *hclsyntax.FunctionCallExpr:
		if len(expr.Args) == 1 && matchesAny("jsondecode trimspace chomp tostring sensitive nonsensitive", expr.Name) {
			return soleReference(block, expr.Args[0])
		}
	case *hclsyntax.IndexExpr:
		ref := soleReference(block, expr.Collection)
		isFixed := matchesAny("each.key count.index", block.File.Text(expr.Key.Range()))
		if ref != nil && (isFixed || ref.Key == expr.BracketRange) {
			return ref
		}
	}
	return nil
}

func (n *counter) sources() []*candidate {
	if n.source != nil {
		return []*candidate{n.source}
	}
	var all []*candidate
	for _, input := range n.inputs {
		all = append(all, input.sources()...)
	}
	return all
}

// checkSources holds a switch back if a source will have no counter. A data source has one even if it stays.
func (c *candidate) checkSources() {
	if c.counter == nil {
		return
	}
	for _, source := range c.counter.sources() {
		if source.unfit || source.Way == kinds.Generate && !source.free() {
			source.holdsOthersBack = true
			c.addObstacle(c.counter.ref.Range.Start.Line, "its value comes from "+source.FullAddress()+", which has to stay as it is",
				"see that block in this list")
		}
	}
}

func (s *step) switchArgument(c *candidate) {
	if !slices.ContainsFunc(c.counter.sources(), func(source *candidate) bool { return !source.storing() }) {
		return // It switches in the step that takes the value out of the state.
	}
	value := argument(c.Syntax, c.secrets[0])
	s.editor.replace(c.Block, value.NameRange, value.Name+"_wo")
	s.editor.addLines(c.Block, c.Syntax, value, value.Name+c.Pin+" = "+s.number(c.counter))
	c.outcome = fmt.Sprintf("uses %s_wo. The same password will be sent again, in an update in place", value.Name)
}

// number returns the expression of a counter, and adds the blocks that it needs.
func (s *step) number(n *counter) string {
	key := s.editor.text(n.ref.From, n.ref.Key)
	switch {
	case n.source != nil && n.source.Way == kinds.Generate:
		return n.source.storeAddress() + key + ".number"
	case n.source != nil:
		return "data.mayfly_revision." + s.revisionOf(n.source) + key + ".number"
	case n.carrier.Kind == config.Variable:
		return "var." + s.carry(n)
	}
	return n.ref.To.Address() + key + "." + s.carry(n)
}

// carry adds a variable or an output for the number, beside the one for the value.
func (s *step) carry(n *counter) string {
	value := n.carrier
	if name, added := s.counters[value]; added {
		return name
	}
	prefix, _, _ := strings.Cut(value.Address(), ".")
	name := s.claimName(value.Module, value.Name+"_version", prefix)
	s.counters[value] = name
	lines := []string{"description = " + quote("A number that changes whenever "+value.Name+" does.")}
	if value.Kind == config.Output {
		lines = append(lines, "value = "+s.number(n.inputs[0]))
	} else {
		lines = append(lines, "type = number")
		for i, call := range value.Module.Callers {
			s.editor.addLines(call, call.Syntax, argument(call.Syntax, value.Name), name+" = "+s.number(n.inputs[i]))
		}
	}
	s.editor.addBlock(value, blockText(header(value.Kind, name), lines))
	return name
}

func (s *step) revisionOf(source *candidate) string {
	if name, added := s.counters[source.Block]; added {
		return name
	}
	name := s.claimName(source.Module, source.Name, "data.mayfly_revision")
	s.counters[source.Block] = name
	s.providers.need(source.route)
	names := pairs(source.Revision)[0]
	lines := append([]string{names.name + " = " + s.expression(source.Block, names.value)}, s.copyOf(source.Block, "region")...)
	if awaited := s.awaited(source); len(awaited) > 0 {
		lines = append(lines, "depends_on = ["+strings.Join(awaited, ", ")+"]")
	}
	s.editor.addBlock(source.Block, s.blockLike(source.Block, header(config.Data, "mayfly_revision", name), source.route.argument(), lines))
	return name
}
