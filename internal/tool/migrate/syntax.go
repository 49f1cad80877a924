package migrate

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// The functions here read the code as it is written.

// kindOf names a block as the audit's table does.
func kindOf(block *config.Block) string {
	switch block.Kind {
	case config.Resource, config.Data, config.Ephemeral:
		return strings.TrimSuffix(block.Address(), "."+block.Name)
	default:
		return string(block.Kind)
	}
}

// matchesAny reports whether a name matches one of the patterns, in which * is any run of characters.
func matchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return kinds.Match(pattern, name) })
}

// argument returns an argument of a block that may be nil.
func argument(block *hclsyntax.Block, name string) *hclsyntax.Attribute {
	if block == nil {
		return nil
	}
	return block.Body.Attributes[name]
}

func lastArgument(block *hclsyntax.Block) *hclsyntax.Attribute {
	arguments := config.Arguments(block.Body)
	if len(arguments) == 0 {
		return nil
	}
	return arguments[len(arguments)-1]
}

// isSet reports whether a block has an argument that is not null in every call.
func isSet(block *config.Block, name string) bool {
	return block.Argument(name) != nil && !isAlwaysNull(block.Module, block.Argument(name).Expr)
}

// argumentText returns an argument's expression as it stands in the file, or "".
func argumentText(block *config.Block, name string) string {
	if block.Argument(name) == nil {
		return ""
	}
	return block.File.Text(block.Argument(name).Expr.Range())
}

// objectIn returns an argument's expression if it is written as an object.
func objectIn(block *hclsyntax.Block, name string) *hclsyntax.ObjectConsExpr {
	if argument(block, name) == nil {
		return nil
	}
	object, _ := argument(block, name).Expr.(*hclsyntax.ObjectConsExpr)
	return object
}

// ownKey is how a block picks the matching instance of another that is repeated in the same way.
func ownKey(block *config.Block) string {
	switch repetition := block.Repetition(); {
	case repetition == nil:
		return ""
	case repetition.Name == "count":
		return "[count.index]"
	}
	return "[each.key]"
}

func usesInstanceKey(expr hcl.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(name hcl.Traversal) bool { return matchesAny(name.RootName(), "each", "count") })
}

// compact takes the white space out, for comparing two pieces of code.
func compact(code string) string {
	return strings.Join(strings.Fields(code), "")
}

// contains reports whether any node under the given one passes a test.
func contains[T hclsyntax.Node](root hclsyntax.Node, test func(T) bool) (found bool) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics { // It reports nothing.
		typed, ok := node.(T)
		found = found || ok && test(typed)
		return nil
	})
	return found
}

// readsOwn reports whether a block's conditions or provisioners read one of its attributes through self.
func readsOwn(body *hclsyntax.Body, attribute string) bool {
	return contains(body, func(expr *hclsyntax.ScopeTraversalExpr) bool {
		return slices.Equal(config.Names(expr), []string{"self", attribute})
	})
}

// isMadeFrom reports whether a node passes a test in an expression, or in a local value, a variable or a default that it uses.
func isMadeFrom[T hclsyntax.Node](module *config.Module, expr hcl.Expression, test func(T) bool) bool {
	seen := map[hcl.Expression]bool{}
	var search func(config.Origin) bool
	search = func(o config.Origin) bool {
		node, ok := o.Expr.(hclsyntax.Expression)
		if !ok || seen[node] {
			return false
		}
		seen[node] = true
		if variable, _ := o.Block(); variable != nil && variable.Kind == config.Variable && variable.Argument("default") != nil &&
			search(config.Origin{Module: o.Module, Expr: variable.Argument("default").Expr}) {
			return true
		}
		return contains(node, test) ||
			contains(node, func(name *hclsyntax.ScopeTraversalExpr) bool {
				return slices.ContainsFunc(o.Module.Origins(name), search)
			})
	}
	return search(config.Origin{Module: module, Expr: expr})
}

func differsOnEachCall(call *hclsyntax.FunctionCallExpr) bool {
	return matchesAny(call.Name, "bcrypt", "timestamp", "uuid")
}

// ignoredEntries returns the entries of a block's ignore_changes, and whether it is `all`.
func ignoredEntries(block *config.Block) (entries []hclsyntax.Expression, all bool) {
	list := argument(block.Nested("lifecycle"), "ignore_changes")
	if list == nil {
		return nil, false
	}
	if tuple, ok := list.Expr.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs, false
	}
	return nil, true
}

// ignoredPaths returns the entries of ignore_changes that start with a name. `all` counts as that name alone.
func ignoredPaths(block *config.Block, name string) [][]string {
	entries, all := ignoredEntries(block)
	if all {
		return [][]string{{name}}
	}
	var paths [][]string
	for _, entry := range entries {
		if path := entryPath(block.File.Unquoted(entry)); path[0] == name {
			paths = append(paths, path)
		}
	}
	return paths
}

// ignores reports whether ignore_changes covers any of an argument.
func ignores(block *config.Block, name string) bool {
	return len(ignoredPaths(block, name)) > 0
}

// entryPath returns the names and the keys of an entry of ignore_changes.
func entryPath(entry hclsyntax.Expression) []string {
	traversal, ok := entry.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return []string{""}
	}
	path := []string{traversal.Traversal.RootName()}
	for _, step := range traversal.Traversal[1:] {
		if name := config.NameOf(step); name != "" {
			path = append(path, name)
		}
	}
	return path
}

// whyNotEditable completes the sentence "it is …" for a block that must not be edited, and is otherwise empty.
func whyNotEditable(block *config.Block) string {
	switch {
	case block.File.WhyNotEditable != "":
		return "in " + block.File.WhyNotEditable
	case block.Overridden:
		return "also declared in an override file or a .tofu file"
	}
	return ""
}
