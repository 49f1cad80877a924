package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// requirements returns the `terraform` block that has required_providers, or else any that can be edited, or nil.
func requirements(module *config.Module) *config.Block {
	var found *config.Block
	for _, block := range module.Blocks {
		if block.Kind != config.Settings {
			continue
		}
		if has(block, "required_providers") {
			return block
		}
		if found == nil && whyNotEditable(block) == "" {
			found = block
		}
	}
	return found
}

// requirement returns one setting of an entry of required_providers, or nil.
func requirement(settings *config.Block, provider, name string) hclsyntax.Expression {
	if entry := objectIn(nested(settings.Syntax, "required_providers"), provider); entry != nil {
		for _, item := range entry.Items {
			if config.ConstantString(item.KeyExpr) == name {
				return item.ValueExpr
			}
		}
	}
	return nil
}

func checkRequirements(r route) error {
	settings := requirements(r.module)
	if settings == nil {
		if r.module.Source != "" {
			return fmt.Errorf("its module is called by someone else's, %s", r.module.Source)
		}
		return nil
	}
	source := requirement(settings, string(r.peer), "source")
	if source != nil && !matchesAny("hashicorp/* opentofu/* */hashicorp/*", config.ConstantString(source)) {
		return fmt.Errorf("its provider is not hashicorp/%s", r.peer)
	}
	if why := whyNotEditable(settings); why != "" && !isDeclared(settings, r) {
		return fmt.Errorf("mayfly has to be added to required_providers at %s, which is %s", lineOf(settings), why)
	}
	return nil
}

// isDeclared reports whether required_providers has all that a route needs of it.
func isDeclared(settings *config.Block, r route) bool {
	if requirement(settings, providerName, "source") == nil {
		return false
	}
	return r.alias() == "" || len(r.module.Callers) == 0 || slices.Contains(declaredAliases(settings), r.reference())
}

func declaredAliases(settings *config.Block) []string {
	var references []string
	if list, ok := requirement(settings, providerName, "configuration_aliases").(*hclsyntax.TupleConsExpr); ok {
		for _, entry := range list.Exprs {
			references = append(references, settings.File.Text(entry.Range()))
		}
	}
	return references
}

// write edits each module that a needed route passes through.
func (p *providers) write() {
	for _, module := range p.config.Modules {
		// One configuration serves the routes to both peers.
		var configurations []aliases
		for _, r := range p.needed {
			if r.module == module && !slices.Contains(configurations, r.aliases) {
				configurations = append(configurations, r.aliases)
			}
		}
		if len(configurations) > 0 {
			p.require(module, configurations)
		}
		for _, a := range configurations {
			if module == p.config.Root {
				p.configure(a)
			}
			for _, call := range module.Callers {
				if object := objectIn(call.Syntax, "providers"); object != nil && passedProvider(call, a.reference()) == "" {
					above, _ := route{aliases: a}.above(call) // It has been checked.
					p.editor.addItem(call, object, a.reference()+" = "+above.reference())
				}
			}
		}
	}
}

func (p *providers) require(module *config.Module, configurations []aliases) {
	settings := requirements(module)
	var missing []string
	for _, a := range configurations {
		if a.alias() != "" && module != p.config.Root && (settings == nil || !slices.Contains(declaredAliases(settings), a.reference())) {
			missing = append(missing, a.reference())
		}
	}
	entry := fmt.Sprintf("%s = { source = %q }", providerName, providerSource)
	if len(missing) > 0 {
		entry = fmt.Sprintf("%s = {\nsource = %q\nconfiguration_aliases = [%s]\n}", providerName, providerSource, strings.Join(missing, ", "))
	}
	whole := blockText("required_providers", []string{entry})
	if settings == nil {
		p.editor.appendBlock(p.settingsFile(module), blockText("terraform", []string{whole}))
		return
	}
	list := nested(settings.Syntax, "required_providers")
	switch existing := objectIn(list, providerName); {
	case list == nil:
		lines := []string{whole}
		if len(settings.Syntax.Body.Attributes)+len(settings.Syntax.Body.Blocks) > 0 {
			lines = []string{"", whole}
		}
		p.editor.addLines(settings, settings.Syntax, nil, lines...)
	case existing == nil:
		p.editor.addLines(settings, list, nil, entry)
	case len(missing) > 0:
		all := "[" + strings.Join(append(declaredAliases(settings), missing...), ", ") + "]"
		if declared := requirement(settings, providerName, "configuration_aliases"); declared != nil {
			p.editor.replace(settings, declared.Range(), all)
		} else {
			p.editor.addItem(settings, existing, "configuration_aliases = "+all)
		}
	}
}

// settingsFile is where a block goes that has no other place. It may be a new file.
func (p *providers) settingsFile(module *config.Module) *config.File {
	for n := 1; p.newFiles[module] == nil; n++ {
		path := filepath.Join(module.Dir, "versions.tf")
		if n > 1 {
			path = filepath.Join(module.Dir, fmt.Sprintf("versions_%d.tf", n))
		}
		isUsable := func(file *config.File) bool { return file.Path == path && file.WhyNotEditable == "" }
		if at := slices.IndexFunc(module.Files, isUsable); at >= 0 {
			p.newFiles[module] = module.Files[at]
		} else if _, err := os.Lstat(path); err != nil {
			p.newFiles[module] = &config.File{Path: path}
		}
	}
	return p.newFiles[module]
}

// configure writes a provider block in the root module, or adds to the one that is there.
func (p *providers) configure(a aliases) {
	root := p.config.Root
	var groups [][]string
	var beside *config.Block
	for _, of := range []peer{aws, kubernetes} {
		r := route{root, a, of}
		if settings, _ := p.settingsToAdd(r); p.isNeeded[r] && len(settings) > 0 {
			groups = append(groups, settings)
			if block := root.Block("provider." + dotted(string(of), a.of(of))); whyNotEditable(block) == "" {
				beside = block
			}
		}
	}
	if existing := root.Block("provider." + a.reference()); existing != nil {
		for _, lines := range groups {
			p.editor.addLines(existing, existing.Syntax, nil, lines...)
		}
		return
	}
	if a.alias() != "" {
		groups = slices.Insert(groups, 0, []string{"alias = " + quote(a.alias())})
	}
	switch text := blockText(header(config.Provider, providerName), groups...); {
	case len(groups) == 0: // The environment configures Mayfly as it does the peers.
	case beside != nil:
		p.editor.addBlock(beside, text)
	default:
		p.editor.appendBlock(p.settingsFile(root), text)
	}
}
