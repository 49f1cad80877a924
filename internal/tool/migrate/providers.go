package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
)

// providers writes Mayfly's provider blocks, and all that hands them down to the modules.
type providers struct {
	routes *routes
	editor *edit.Editor
	// needed has the routes to write in each module, in order.
	needed   map[*config.Module][]route
	newFiles map[string]*config.File
	// isWritten keeps an edit that several modules or units need from being made twice.
	isWritten map[written]bool
}

type written struct {
	file *config.File
	line int
	what string
}

func newProviders(routes *routes, editor *edit.Editor) *providers {
	return &providers{routes, editor, map[*config.Module][]route{}, map[string]*config.File{}, map[written]bool{}}
}

func (p *providers) once(w written) bool {
	isFirst := !p.isWritten[w]
	p.isWritten[w] = true
	return isFirst
}

// need records a route that has been checked, and those above it.
func (p *providers) need(r route) {
	if slices.Contains(p.needed[r.module], r) {
		return
	}
	p.needed[r.module] = append(p.needed[r.module], r)
	if _, goesOn := r.ends(); goesOn {
		for _, call := range r.module.Callers {
			next, _ := r.above(call) // It has been checked.
			p.need(next)
		}
	}
}

// configuration is a new provider block, with the peer's block that it goes beside.
type configuration struct {
	end
	text string
}

// write edits each module that a needed route passes through.
func (p *providers) write() {
	var all []configuration
	alike := map[string]int{}
	for _, module := range p.routes.config.Modules {
		if len(p.needed[module]) == 0 {
			continue
		}
		p.require(module, p.pass(module))
		for _, c := range p.configurations(module) {
			if all = append(all, c); c.theirs != nil {
				alike[c.theirs.File.RealPath+c.text]++
			}
		}
	}
	for _, c := range all {
		switch {
		case c.theirs != nil && c.theirs.File.Generator != nil:
			p.generate(c)
		// A linked file gets the block only if every folder that links to it needs the very same.
		case c.theirs != nil && whyNotEditable(c.theirs) == "" && alike[c.theirs.File.RealPath+c.text] == len(c.theirs.Twins()):
			p.editor.AddBlock(c.theirs, c.text)
		default:
			p.editor.AppendBlock(p.file(c.module, providerName), c.text)
		}
	}
}

// pass has the module's callers give it its configurations, and returns the aliases among them.
func (p *providers) pass(module *config.Module) (passed []string) {
	items := map[*config.Block][]string{}
	for _, r := range p.needed[module] {
		if _, goesOn := r.ends(); !goesOn || module.IsRoot() && !r.isPassedIn() && len(module.Callers) == 0 {
			continue
		} else if r.alias() != "" && !slices.Contains(passed, r.reference()) {
			passed = append(passed, r.reference())
		}
		for _, call := range module.Callers {
			above, _ := r.above(call) // It has been checked.
			isInherited := r.alias() == "" && !call.Has("providers")
			if !isInherited && call.PassedProvider(r.reference()) == "" && p.once(written{call.File, call.Line, r.reference()}) {
				items[call] = append(items[call], r.reference()+" = "+above.reference())
			}
		}
	}
	for call, lines := range items {
		if object := objectIn(call.Syntax, "providers"); object != nil {
			for _, line := range lines {
				p.editor.AddItem(call, object, line)
			}
		} else {
			p.editor.AddLines(call, call.Syntax, nil, "", blockText("providers =", lines))
		}
	}
	return passed
}

// configurations returns the provider blocks that a module lacks. It adds the missing settings to those that it has.
func (p *providers) configurations(module *config.Module) []configuration {
	// One block serves both peers, but each generate block of Terragrunt's gets its own.
	type key struct {
		aliases
		generator *config.Block
	}
	var keys []key
	first, groups, isCopied := map[key]end{}, map[key][][]string{}, map[key]peer{}
	for _, side := range []peer{aws, kubernetes} {
		for _, r := range p.needed[module] {
			ends, _ := r.ends()
			for _, e := range ends {
				k := key{aliases: r.aliases}
				if e.theirs != nil {
					k.generator = e.theirs.File.Generator
				}
				if r.peer != side || isCopied[k] == side || r.isPassedIn() {
					continue
				} else if isCopied[k] == "" {
					keys = append(keys, k)
				}
				if first[k].theirs == nil {
					first[k] = e
				}
				isCopied[k], groups[k] = side, append(groups[k], e.lines(p.editor))
			}
		}
	}
	var all []configuration
	for _, k := range keys {
		lines := slices.Concat(groups[k]...)
		switch ours, _ := first[k].present(); {
		case ours != nil && len(lines) > 0:
			p.editor.AddLines(ours, ours.Syntax, nil, lines...)
		case ours == nil && k.alias() != "":
			all = append(all, configuration{first[k], providerText(slices.Insert(groups[k], 0, []string{"alias = " + quote(k.alias())}))})
		case ours == nil && len(lines) > 0: // With no settings, the environment configures Mayfly as it does the peers.
			all = append(all, configuration{first[k], providerText(groups[k])})
		}
	}
	return all
}

func providerText(groups [][]string) string {
	return blockText("provider "+quote(providerName), groups...)
}

// generate has Terragrunt write Mayfly's provider block wherever it writes the peer's. Every unit that
// includes the file gets it, so a second block gives them the provider's source too.
func (p *providers) generate(c configuration) {
	beside := c.theirs.File.Generator
	add := func(label, path, code string) {
		if c.unit.Generators[label] != nil && c.unit.Generators[label].File == beside.File || !p.once(written{file: beside.File, what: label}) {
			return
		}
		contents := config.AsTemplate(string(hclwrite.Format([]byte(code))))
		p.editor.AddBlock(beside, blockText("generate "+quote(label), []string{
			"path = " + quote(path), `if_exists = "overwrite_terragrunt"`, "contents = <<MAYFLY\n" + contents + "\nMAYFLY",
		}))
	}
	label := strings.TrimSuffix(providerName+"_provider_"+c.alias(), "_")
	add(label, label+".tf", c.text)
	add(providerName+"_source", providerName+"_source_override.tf", requirementText(nil))
}

// file returns the module's file for new blocks, which may itself be new.
func (p *providers) file(module *config.Module, stem string) *config.File {
	for name := stem + ".tf"; ; name = providerName + "_" + name {
		path := filepath.Join(module.RealDir, name)
		isUsable := func(file *config.File) bool {
			return file.RealPath == path && file.WhyNotEditable == "" && len(file.Twins()) == 1
		}
		if at := slices.IndexFunc(module.Files, isUsable); at >= 0 {
			return module.Files[at]
		} else if _, err := os.Lstat(path); err != nil && p.newFiles[path] == nil {
			p.newFiles[path] = &config.File{Path: filepath.Join(module.Dir, name), RealPath: path}
		}
		if p.newFiles[path] != nil {
			return p.newFiles[path]
		}
	}
}
