package migrate

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// isUsedAsSecret tells a random string or ID that is a secret from one that only makes a name unique.
// It is a secret if it goes to one or is called one, and is no part of a name.
func (c *candidate) isUsedAsSecret() bool {
	isSecret := soundsSecret(c.Name)
	for _, ref := range config.Follow(c.Uses) {
		isPlainParameter := strings.HasPrefix(ref.From.Literal("type"), "String") &&
			!slices.ContainsFunc(ref.From.Uses, func(use *config.Ref) bool { return use.Takes("value") })
		switch last := ref.Argument[len(ref.Argument)-1]; {
		case ref.Carrier() != nil, isPlainParameter:
		case matchesAny(last, "name", "*_name", "name_prefix", "*identifier", "bucket"):
			return false
		case isWriteOnly(ref), soundsSecret(last), isUnderSecretKey(ref), c.step.rowsFor(ref.From).IsSecret(strings.Join(ref.Argument, ".")):
			isSecret = true
		}
	}
	return isSecret
}

func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	return matchesAny(name, "*password*", "*secret*", "*token*", "*api_key") && !matchesAny(name, "*suffix*", "*prefix*", "*name*", "*_id")
}

// isUnderSecretKey reports whether a reference is in an item such as DB_PASSWORD = ….
func isUnderSecretKey(ref *config.Ref) bool {
	return slices.ContainsFunc(ref.Parents, func(node hclsyntax.Node) bool {
		object, ok := node.(*hclsyntax.ObjectConsExpr)
		if !ok {
			return false
		}
		return slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
			return item.ValueExpr.Range().Overlaps(ref.Range) && soundsSecret(config.ConstantString(item.KeyExpr))
		})
	})
}
