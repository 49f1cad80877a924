package migrate

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// nested returns the first nested block of a type, or nil.
func nested(block *hclsyntax.Block, name string) *hclsyntax.Block {
	if block == nil {
		return nil
	}
	for _, inner := range block.Body.Blocks {
		if inner.Type == name {
			return inner
		}
	}
	return nil
}

// has reports whether a block has an argument or a nested block of this name. JSON does not tell the two apart.
func has(block *config.Block, name string) bool {
	return block.Argument(name) != nil || nested(block.Syntax, name) != nil
}

// argument returns an argument of a block that may be nil.
func argument(block *hclsyntax.Block, name string) *hclsyntax.Attribute {
	if block == nil {
		return nil
	}
	return block.Body.Attributes[name]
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

// constantKeys returns false if any key of the object is computed.
func constantKeys(object *hclsyntax.ObjectConsExpr) ([]string, bool) {
	if object == nil {
		return nil, false
	}
	var keys []string
	for _, item := range object.Items {
		keys = append(keys, config.ConstantString(item.KeyExpr))
	}
	return keys, !slices.Contains(keys, "")
}

func itemRange(item hclsyntax.ObjectConsItem) hcl.Range {
	return hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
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

// ignored returns the entries of a block's ignore_changes, and whether it is `all`.
func ignored(block *config.Block) (entries []hclsyntax.Expression, all bool) {
	list := argument(nested(block.Syntax, "lifecycle"), "ignore_changes")
	if list == nil {
		return nil, false
	}
	if tuple, ok := list.Expr.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs, false
	}
	return nil, true
}

// ignores reports whether ignore_changes covers any of an argument.
func ignores(block *config.Block, name string) bool {
	entries, all := ignored(block)
	return all || slices.ContainsFunc(entries, func(entry hclsyntax.Expression) bool { return entryPath(entry)[0] == name })
}

// entryPath returns the names and the keys of an entry of ignore_changes. A quoted entry, which is deprecated, is one name.
func entryPath(entry hclsyntax.Expression) []string {
	traversal, ok := entry.(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		return []string{config.ConstantString(entry)}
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

// mayBeNull reports whether an expression shows a way to be null: a branch, a fallback or a variable's default.
func mayBeNull(module *config.Module, expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return mayBeNull(module, expr.Expression)
	case *hclsyntax.ConditionalExpr:
		return mayBeNull(module, expr.TrueResult) || mayBeNull(module, expr.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		return matchesAny("try lookup", expr.Name) && len(expr.Args) > 0 && mayBeNull(module, expr.Args[len(expr.Args)-1])
	case *hclsyntax.ScopeTraversalExpr:
		variable := module.Block(strings.Join(config.Names(expr), "."))
		if variable == nil || variable.Argument("default") == nil || !config.Constant(variable.Argument("default").Expr).IsNull() {
			return false
		}
		omits := func(call *config.Block) bool { return call.Argument(variable.Name) == nil }
		return len(module.Callers) == 0 || slices.ContainsFunc(module.Callers, omits)
	}
	return config.Constant(expr).IsNull()
}

// isOptionalInput reports whether an expression hands on a setting that is often null: an
// attribute of `each` or of a variable, or a variable that a caller may set to null.
func isOptionalInput(module *config.Module, expr hclsyntax.Expression) bool {
	traversal, isReference := expr.(*hclsyntax.ScopeTraversalExpr)
	if !isReference {
		return false
	}
	switch names := config.Names(traversal); {
	case len(names) < 2 || (names[0] != "each" && names[0] != "var"):
		return false
	case len(names) > 2:
		return true
	default:
		return names[0] == "var" && slices.ContainsFunc(module.Callers, func(call *config.Block) bool {
			given := argument(call.Syntax, names[1])
			return given != nil && (mayBeNull(call.Module, given.Expr) || isOptionalInput(call.Module, given.Expr))
		})
	}
}
