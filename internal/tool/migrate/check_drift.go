package migrate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

// checkDrift leaves a block alone if a state shows a value other than the configured one, which the step's apply would write.
func (s *step) checkDrift(c *candidate) {
	if c.whyPinned != "" {
		return // A first pin writes nothing.
	}
	type part struct{ state, path string }
	configured := map[part]map[string]bool{}
	for _, i := range c.instances {
		for _, path := range c.secretPaths(i) {
			names := strings.SplitN(path, ".", 2)
			value := argument(c.Syntax, names[0])
			stored, isText := textOf(i.value(path))
			if value == nil || !isText {
				continue
			}
			possible, known := configured[part{i.state, path}]
			if !known {
				r := resolver{instances: s.instances, state: i.state, found: map[string]bool{}}
				if r.resolve(c.Block, value.Expr, names[1:], nil) {
					possible = r.found
				}
				configured[part{i.state, path}] = possible
			}
			if len(possible) > 0 && !possible[stored] {
				c.addObstacle(value.SrcRange.Start.Line,
					"a state shows that its "+value.Name+" differs from the configured one, which would overwrite it",
					"make the two agree, so that the plan is empty")
			}
		}
	}
}

// secretPaths names each of an instance's secret strings, in the form that instance.value takes.
func (c *candidate) secretPaths(i *instance) []string {
	paths := slices.Clone(c.secrets)
	for _, name := range c.secrets {
		for _, key := range i.keys(name) {
			paths = append(paths, name+"."+key)
		}
	}
	return paths
}

// textOf returns a JSON string in the normal form that the CLIs give every string.
func textOf(raw json.RawMessage) (string, bool) {
	var text *string
	if json.Unmarshal(raw, &text) != nil || text == nil {
		return "", false
	}
	return cty.NormalizeString(*text), true
}

// resolver finds the strings that an expression can have in one state. It does not tell instances or
// module calls apart, so a string that it does not find is certain to differ. It holds secrets: never format it.
type resolver struct {
	instances map[*config.Block][]*instance
	state     string
	found     map[string]bool
}

// A path has the names that are still to be taken from a value, and these two in place of a name.
const (
	anyIndex   = ""
	decodeJSON = "\x00"
)

// resolve reports false unless the expression leads to a literal, or to a fixed part of an attribute in the state.
func (r resolver) resolve(block *config.Block, expr hcl.Expression, path []string, visited []*config.Block) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return r.resolve(block, expr.Expression, path, visited)
	case *hclsyntax.TemplateWrapExpr:
		return r.resolve(block, expr.Wrapped, path, visited)
	case *hclsyntax.RelativeTraversalExpr:
		return r.resolve(block, expr.Source, pathOf(expr.Traversal, path), visited)
	case *hclsyntax.IndexExpr:
		return r.resolve(block, expr.Collection, append([]string{anyIndex}, path...), visited)
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "jsondecode" {
			path = append([]string{decodeJSON}, path...)
		}
		keepsValue := len(expr.Args) == 1 && matchesAny("jsondecode tostring sensitive nonsensitive", expr.Name)
		return keepsValue && r.resolve(block, expr.Args[0], path, visited)
	case *hclsyntax.ObjectConsExpr:
		keys, known := constantKeys(expr)
		if !known || len(path) == 0 || !slices.Contains(keys, path[0]) {
			return false
		}
		return r.resolve(block, expr.Items[slices.Index(keys, path[0])].ValueExpr, path[1:], visited)
	case *hclsyntax.ScopeTraversalExpr:
		at := slices.IndexFunc(block.Refs, func(ref *config.Ref) bool { return ref.Range.Start == expr.SrcRange.Start })
		if at < 0 {
			return false
		}
		to := block.Refs[at].To
		rest := slices.DeleteFunc(slices.Clone(expr.Traversal), func(t hcl.Traverser) bool {
			return t.SourceRange().End.Byte <= block.Refs[at].Range.End.Byte
		})
		if path = pathOf(rest, path); to.Repetition() != nil && len(path) > 0 {
			path = path[1:] // That is the instance's key.
		}
		return !slices.Contains(visited, to) && r.resolveBlock(to, path, append(slices.Clip(visited), to))
	}
	literal := config.ConstantString(expr)
	r.found[literal] = true
	return literal != "" && len(path) == 0
}

func (r resolver) resolveBlock(block *config.Block, path []string, visited []*config.Block) bool {
	follow := func(from *config.Block, name string, path []string) bool {
		isPlain := from != nil && from.Syntax != nil && !from.Overridden && from.Argument(name) != nil
		return isPlain && r.resolve(from, from.Argument(name).Expr, path, visited)
	}
	switch block.Kind {
	case config.Local:
		return follow(block, "value", path)
	case config.Call:
		return len(path) > 0 && follow(block.Callee.Block("output."+path[0]), "value", path[1:])
	case config.Variable:
		calls := block.Module.Callers
		return len(calls) > 0 && !slices.ContainsFunc(calls, func(call *config.Block) bool { return !follow(call, block.Name, path) })
	default:
		inState := slices.DeleteFunc(slices.Clone(r.instances[block]), func(i *instance) bool { return i.state != r.state })
		// A token is minted anew at each read, so it always differs.
		isToken := block.Kind == config.Data && matchesAny("*_token *_auth", block.Type)
		return len(inState) > 0 && !isToken && !slices.ContainsFunc(inState, func(i *instance) bool { return !r.take(i.Content, path) })
	}
}

// take adds the string at a path in a JSON value, and reports whether there is one.
func (r resolver) take(raw json.RawMessage, path []string) bool {
	for _, name := range path {
		if name == decodeJSON {
			text, _ := textOf(raw)
			raw = json.RawMessage(text)
		} else {
			raw = members(raw)[name]
		}
	}
	text, isText := textOf(raw)
	r.found[text] = true
	return isText
}

// pathOf puts a traversal's names before a path.
func pathOf(traversal hcl.Traversal, path []string) []string {
	var names []string
	for _, traverser := range traversal {
		names = append(names, config.NameOf(traverser))
	}
	return append(names, path...)
}
