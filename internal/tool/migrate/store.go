package migrate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// A value that exists only in state needs a secret of its own to move to. The functions here write that
// secret, and the ephemeral resource that reads the value back.

const (
	secretType  = "aws_secretsmanager_secret"
	sinkType    = "mayfly_secretsmanager_secret_data"
	versionType = "mayfly_secretsmanager_secret_version"
)

// storeName names a value's secret after its block, as in db_password.
func (c *candidate) storeName(noun string) string {
	if strings.HasSuffix(c.Name, noun) {
		return c.claim(c.Name, secretType, sinkType)
	}
	return c.claim(c.Name+"_"+noun, secretType, sinkType)
}

// addSecret returns the argument that names the new secret.
func (c *candidate) addSecret(name, description string) string {
	var provider, lifecycle []string
	if c.route.aws != "" {
		provider = []string{"provider = aws." + c.route.aws}
	}
	if protect := argument(c.Nested("lifecycle"), "prevent_destroy"); protect != nil {
		lifecycle = []string{blockText("lifecycle", []string{c.File.Text(protect.SrcRange)})}
	}
	// The file's own folder names the module alike in every folder that links to the file.
	prefix := namePrefix(filepath.Base(filepath.Dir(c.File.RealPath))) + namePrefix(name)
	c.step.newSecrets = true
	c.addAlike(secretType+"."+name, provider, append([]string{
		"name_prefix = " + quote(prefix),
		`description = "` + description + ", in the workspace ${terraform.workspace}\"",
	}, c.copyOf("region")...), lifecycle)
	return "secret_id = " + secretType + "." + name + ownKey(c.Block) + ".arn"
}

// namePrefix keeps to the characters that any secret's name may have.
func namePrefix(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", r) {
			return r
		}
		return '-'
	}, strings.ToLower(name)) + "-"
}

// reader is an ephemeral resource that is written only if something reads it.
type reader struct {
	address string
}

func (r *reader) read(c *candidate, typeName, name, accessor string) reading {
	if r.address == "" {
		r.address = c.address("ephemeral."+typeName, name)
	}
	return reading{address: r.address, accessor: accessor, ephemeral: true}
}

// add takes the arguments in pairs: the reader's, and the attribute of the candidate's successor that it is given.
func (r *reader) add(c *candidate, arguments ...[2]string) {
	if r.address == "" {
		return
	}
	var lines []string
	for _, pair := range arguments {
		lines = append(lines, pair[0]+" = "+c.to+ownKey(c.Block)+"."+pair[1])
	}
	c.addAlike(r.address, c.route.argument(), append(lines, c.copyOf("region")...))
}

// addForSecret reads the secret that the successor writes, once it has written.
func (r *reader) addForSecret(c *candidate) {
	r.add(c, [2]string{"secret_id", "secret_id"}, [2]string{"wait_for", "version_id"})
}

// soleGenerator returns the generator and its instance key if soleInput is always one instance of one, and otherwise nil.
func (c *candidate) soleGenerator(value hclsyntax.Expression, test func(hclsyntax.Node) bool) (source *candidate, key string) {
	ref := soleInput(c.Block, value, test)
	if ref == nil || c.step.byBlock[ref.To] == nil {
		return nil, ""
	}
	source = c.step.byBlock[ref.To]
	_, isGenerator := source.rewrite.(*generator)
	if key, isFixed := fixedKey(ref); isGenerator && isFixed {
		return source, key
	}
	return nil, ""
}

// soleInput returns the one reference that an expression is made from, through local values, or nil.
// Each node on the way to it must pass the test.
func soleInput(block *config.Block, expr hclsyntax.Expression, test func(hclsyntax.Node) bool) *config.Ref {
	for range len(block.Module.Blocks) { // Local values may form a cycle.
		refs := slices.DeleteFunc(slices.Clone(block.Refs), func(ref *config.Ref) bool { return !ref.Range.Overlaps(expr.Range()) })
		if len(refs) != 1 {
			return nil
		}
		ref := refs[0]
		isOtherInput := func(name *hclsyntax.ScopeTraversalExpr) bool {
			return !name.Range().Overlaps(ref.Range) && !name.Range().Overlaps(ref.Key)
		}
		isFile := func(call *hclsyntax.FunctionCallExpr) bool { return strings.Contains(call.Name, "file") }
		inside := ref.Parents[slices.Index(ref.Parents, hclsyntax.Node(expr)):]
		if contains(expr, isOtherInput) || contains(expr, isFile) || slices.ContainsFunc(inside, func(n hclsyntax.Node) bool { return !test(n) }) {
			return nil
		} else if ref.To.Kind != config.Local || ref.To.Syntax == nil {
			return ref
		}
		block, expr = ref.To, argument(ref.To.Syntax, ref.To.Name).Expr
	}
	return nil
}

// fixedKey returns the instance key of a reference, if it always names one and the same instance.
func fixedKey(ref *config.Ref) (key string, isFixed bool) {
	key = ref.From.File.Text(ref.Key)
	inner := strings.Trim(key, "[].")
	isConstant := inner != "" && strings.Trim(inner, "0123456789") == "" || strings.HasPrefix(inner, `"`) && !strings.Contains(inner, "{")
	return key, ref.To.Repetition() == nil || isConstant || matchesAny(inner, "each.key", "count.index") ||
		inner == "each.value" && strings.HasPrefix(argumentText(ref.From, "for_each"), "toset(")
}

// addFollower adds a sink that tracks a value, so that its number and its date tell when the value changes. It returns the sink's address.
func (c *candidate) addFollower(noun, value string) string {
	name := c.storeName(noun)
	c.step.providers.need(c.route)
	secret := c.addSecret(name, "Tells when the "+noun+" of "+c.Address()+" changes")
	c.addAlike(sinkType+"."+name, c.route.argument(), []string{secret, "data_wo = { " + noun + " = " + value + " }"})
	c.remark = " A new secret, " + secretType + "." + name + ", follows the " + noun + "."
	return sinkType + "." + name
}

// pinFor returns a pin that changes with a value, for a sink that cannot track. text is the value as the sink is given it.
func (c *candidate) pinFor(value hclsyntax.Expression, text string) string {
	if source, key := c.soleGenerator(value, func(hclsyntax.Node) bool { return true }); source != nil && source.moves() {
		return source.to + key + ".changed_at"
	}
	return c.addFollower("value", text) + ownKey(c.Block) + ".changed_at"
}
