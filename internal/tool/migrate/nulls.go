package migrate

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

// The peers take "" for unset and drop a null item of a map, and Mayfly refuses both.
// So a value is filtered on its way, unless the code shows that it needs no filter.

// adapted returns the text of an argument's value, filtered if it has to be. A nested argument is named block.name.
func adapted(module *config.Module, name string, expr hcl.Expression, text string) string {
	last := name[strings.LastIndex(name, ".")+1:]
	switch {
	case matchesAny(last, "data", "binary_data", "tags", "labels", "annotations") && !module.Always(expr, hasNoNullItem):
		if !module.Always(expr, isNeverNull) {
			text = "merge({}, " + text + ")" // This makes an empty map of null.
		}
		return "{ for key, value in " + text + " : key => value if value != null }"
	// Nearly every provider block takes its region from a variable, so that is filtered only if the code shows it empty.
	case refusesEmpty(name) && !module.Always(expr, isNeverEmpty), name == "region" && slices.ContainsFunc(module.Origins(expr), showsEmpty):
		return "one(compact([" + text + "]))"
	}
	return text
}

func refusesEmpty(name string) bool {
	return matchesAny(name, "key_id", "version_id", "version_stage", "profile", "access_key", "secret_key", "aws.token", "sts_region",
		"config_path", "config_context*", "endpoints.*", "assume_role*.session_name", "assume_role*.external_id", "assume_role*.policy",
		"assume_role*.duration")
}

func showsEmpty(o config.Origin) bool {
	isEmpty := cty.StringVal("").RawEquals
	return isEmpty(config.Constant(o.Expr)) || defaultsTo(o, isEmpty)
}

// isAlways reports whether an expression is the given constant in every call.
func isAlways(module *config.Module, expr hcl.Expression, want cty.Value) bool {
	return module.Always(expr, func(o config.Origin) bool { return config.Constant(o.Expr).RawEquals(want) })
}

func isAlwaysNull(module *config.Module, expr hcl.Expression) bool {
	return module.Always(expr, func(o config.Origin) bool { return config.Constant(o.Expr).IsNull() })
}

// isNeverEmpty allows null.
func isNeverEmpty(o config.Origin) bool {
	if value := config.Constant(o.Expr); value.IsKnown() {
		return !value.RawEquals(cty.StringVal("")) && !strings.HasPrefix(config.ConstantString(o.Expr), config.Placeholder)
	}
	if template, ok := o.Expr.(*hclsyntax.TemplateExpr); ok {
		return slices.ContainsFunc(template.Parts, func(part hclsyntax.Expression) bool { return config.ConstantString(part) != "" })
	}
	block, _ := o.Block()
	return block != nil && (block.Kind == config.Resource || block.Kind == config.Data)
}

func isNeverNull(o config.Origin) bool {
	switch expr := o.Expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		return !matchesAny(expr.Name, "try", "lookup", "one", "element", "*decode", "*sensitive", "to*") || expr.Name == "base64decode"
	case *hclsyntax.ScopeTraversalExpr:
		block, steps := o.Block()
		if block == nil {
			return false
		}
		// The attributes that hold the secrets which migrate moves are always set.
		isSecret := generatorTypeOf(kindOf(block)) != nil || matchesAny(kindOf(block), "aws_iam_access_key", "data.aws_*", "aws_cognito_*")
		return isSecret || steps == 0 && block.RefusesNull()
	case *hclsyntax.RelativeTraversalExpr:
		return strings.HasPrefix(strings.Join(config.Names(expr), "."), "random_")
	case *hclsyntax.IndexExpr, *hclsyntax.SplatExpr:
		return false
	}
	return !config.Constant(o.Expr).IsNull()
}

// hasNoNullItem allows the map itself to be null.
func hasNoNullItem(o config.Origin) bool {
	switch expr := o.Expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		return !slices.ContainsFunc(expr.Items, func(item hclsyntax.ObjectConsItem) bool { return !o.Module.Always(item.ValueExpr, isNeverNull) })
	case *hclsyntax.FunctionCallExpr:
		// Only objects that are written out count here, so that a cycle of local values cannot be followed for ever.
		mayHaveOne := func(part hclsyntax.Expression) bool {
			return !o.Module.Always(part, func(o config.Origin) bool {
				_, isCall := o.Expr.(*hclsyntax.FunctionCallExpr)
				return !isCall && hasNoNullItem(o)
			})
		}
		return expr.Name == "merge" && !slices.ContainsFunc(expr.Args, mayHaveOne)
	}
	return config.Constant(o.Expr).IsNull()
}

// showsNull reports whether the code shows a way for a value to be null: a branch, a fallback, a default or an optional attribute.
func showsNull(module *config.Module, expr hcl.Expression) bool {
	// In `x != null ? x : y`, only y can be.
	if choice, ok := expr.(*hclsyntax.ConditionalExpr); ok {
		if test, ok := choice.Condition.(*hclsyntax.BinaryOpExpr); ok && config.Constant(test.RHS).IsNull() {
			guarded, other := choice.TrueResult, choice.FalseResult
			if test.Op == hclsyntax.OpEqual {
				guarded, other = other, guarded
			}
			if names := config.Names(guarded); len(names) > 0 && slices.Equal(names, config.Names(test.LHS)) {
				return showsNull(module, other)
			}
		}
	}
	return !module.Always(expr, func(o config.Origin) bool {
		if call, ok := o.Expr.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 {
			return call.Name != "one" && (call.Name == "coalesce" || !config.Constant(call.Args[len(call.Args)-1]).IsNull())
		}
		return !config.Constant(o.Expr).IsNull() && !defaultsTo(o, cty.Value.IsNull) && !isOptionalAttribute(o)
	})
}

// defaultsTo reports whether an origin is a variable whose default passes a test.
func defaultsTo(o config.Origin, test func(cty.Value) bool) bool {
	block, _ := o.Block()
	return block != nil && block.Kind == config.Variable && block.Has("default") && test(config.Constant(block.Argument("default").Expr))
}

// isOptionalAttribute reports whether an origin ends in a name that one of the module's variables declares as optional.
func isOptionalAttribute(o config.Origin) bool {
	expr, ok := o.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(expr.Traversal) < 3 || !matchesAny(expr.Traversal.RootName(), "var", "each") {
		return false
	}
	declaration := config.NameOf(expr.Traversal[len(expr.Traversal)-1]) + "=optional("
	return slices.ContainsFunc(o.Module.Blocks, func(block *config.Block) bool {
		return block.Kind == config.Variable && strings.Contains(compact(argumentText(block, "type")), declaration)
	})
}
