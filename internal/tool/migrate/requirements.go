package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// A module may have only one required_providers block, but an override file can add to it, wherever that block comes from.
const overrideName = providerName + "_override"

// requirements returns the `terraform` block that requires Mayfly, or else the one that has required_providers, or nil.
func requirements(module *config.Module) *config.Block {
	var found *config.Block
	for _, block := range module.Blocks {
		if block.Kind == config.Settings && block.Has("required_providers") && (found == nil || requiresMayfly(block)) {
			found = block
		}
	}
	return found
}

func requiresMayfly(settings *config.Block) bool {
	return settings != nil && settings.File.Generator == nil && requiredProviders(settings)[providerName] != nil
}

func declaredAliases(settings *config.Block, provider string) []string {
	var references []string
	if entry := requiredProviders(settings)[provider]; entry != nil {
		if list, ok := entriesOf(entry)["configuration_aliases"].(*hclsyntax.TupleConsExpr); ok {
			for _, alias := range list.Exprs {
				references = append(references, settings.File.Text(alias.Range()))
			}
		}
	}
	return references
}

// checkRequirements makes sure that the route's module can be made to require Mayfly.
func checkRequirements(r route, isPassedIn bool) []obstacle {
	if why := r.module.WhyNotEditable; why != "" && len(r.module.Blocks) > 0 {
		return []obstacle{{"the block's module is called from " + why, wayOutOfFile(r.module.Blocks[0]), r.module.Blocks[0].Place()}}
	}
	if taken := r.module.Block("provider.aws." + r.alias()); taken != nil && r.alias() != r.aws {
		return []obstacle{{"Mayfly needs an alias for something else that aws has too", "rename that alias of aws", taken.Place()}}
	}
	settings := requirements(r.module)
	if settings == nil {
		return nil
	}
	if entry := requiredProviders(settings)[string(r.peer)]; entry != nil {
		source := entriesOf(entry)["source"]
		if source != nil && !matchesAny(strings.ToLower(config.ConstantString(source)), "*hashicorp/*", "*opentofu/*", string(r.peer)) {
			return []obstacle{{"the block's provider is not hashicorp/" + string(r.peer), byHand, settings.Place()}}
		}
	}
	needsAlias := isPassedIn && r.alias() != "" && !r.module.IsRoot()
	lacksAlias := needsAlias && !slices.Contains(declaredAliases(settings, providerName), r.reference())
	if lacksAlias && requiresMayfly(settings) && !isOwnFile(settings) {
		return []obstacle{{"the module's required_providers lacks " + r.reference() + ", and cannot be edited",
			"add it to the configuration_aliases of mayfly", settings.Place()}}
	}
	return nil
}

func isOwnFile(block *config.Block) bool {
	return whyNotEditable(block) == "" && len(block.Twins()) == 1
}

func requirementEntry(aliases []string) string {
	if len(aliases) == 0 {
		return fmt.Sprintf("%s = { source = %q }", providerName, providerSource)
	}
	return blockText(providerName+" =", []string{
		"source = " + quote(providerSource), "configuration_aliases = [" + strings.Join(aliases, ", ") + "]",
	})
}

func requirementText(aliases []string) string {
	return blockText("terraform", []string{blockText("required_providers", []string{requirementEntry(aliases)})})
}

// require adds Mayfly to a module's required_providers, with the aliases that its callers pass.
func (p *providers) require(module *config.Module, aliases []string) {
	settings := requirements(module)
	switch {
	case requiresMayfly(settings):
		p.declare(settings, aliases)
	case settings != nil && (isOwnFile(settings) || whyNotEditable(settings) == "" && len(aliases) == 0):
		for _, twin := range settings.Twins() {
			if p.once(written{twin.File, twin.Line, providerSource}) {
				p.editor.AddLines(twin, twin.Nested("required_providers"), nil, requirementEntry(aliases))
			}
		}
	case settings != nil, slices.ContainsFunc(module.TopOf, func(root *config.Root) bool { return root.Unit != nil }):
		p.editor.AppendBlock(p.file(module, overrideName), requirementText(aliases))
	default:
		at := slices.IndexFunc(module.Blocks, func(block *config.Block) bool { return block.Kind == config.Settings && isOwnFile(block) })
		if at < 0 {
			p.editor.AppendBlock(p.file(module, "versions"), requirementText(aliases))
			return
		}
		lines, body := []string{blockText("required_providers", []string{requirementEntry(aliases)})}, module.Blocks[at].Syntax.Body
		if len(body.Attributes)+len(body.Blocks) > 0 {
			lines = slices.Insert(lines, 0, "")
		}
		p.editor.AddLines(module.Blocks[at], module.Blocks[at].Syntax, nil, lines...)
	}
}

// declare adds to the configuration_aliases of an entry that is there already.
func (p *providers) declare(settings *config.Block, aliases []string) {
	declared := declaredAliases(settings, providerName)
	missing := slices.DeleteFunc(aliases, func(alias string) bool { return slices.Contains(declared, alias) })
	entry := objectIn(settings.Nested("required_providers"), providerName)
	if len(missing) == 0 || entry == nil {
		return
	}
	all := "[" + strings.Join(append(declared, missing...), ", ") + "]"
	if list := entriesOf(entry)["configuration_aliases"]; list != nil {
		p.editor.Replace(settings, list.Range(), all)
	} else {
		p.editor.AddItem(settings, entry, "configuration_aliases = "+all)
	}
}
