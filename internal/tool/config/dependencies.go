package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Dependencies returns all that Terraform may have to evaluate before the given
// references, each with the first of those references that leads to it.
func Dependencies(start []*Ref) map[*Block]*Ref {
	d := &dependencies{found: map[*Block]*Ref{}, entered: map[*Block]bool{}, calls: map[*Module][]*Block{}, climbed: map[*Module]bool{}}
	for _, d.origin = range start {
		d.climb(d.origin.From.Module)
		d.follow(d.origin)
	}
	return d.found
}

// dependencies follows a module's variables only into the calls by which it came there, and not into those of other roots.
type dependencies struct {
	origin  *Ref
	found   map[*Block]*Ref
	entered map[*Block]bool
	calls   map[*Module][]*Block
	climbed map[*Module]bool
}

// climb enters every call that leads to a module.
func (d *dependencies) climb(module *Module) {
	if !d.climbed[module] {
		d.climbed[module] = true
		for _, call := range module.Callers {
			d.enter(call)
			d.climb(call.Module)
		}
	}
}

func (d *dependencies) enter(call *Block) {
	if d.entered[call] {
		return
	}
	d.entered[call], d.calls[call.Callee] = true, append(d.calls[call.Callee], call)
	for _, ref := range call.Refs {
		// An argument that is no variable holds for the whole module, as count and depends_on do.
		if variable := call.Callee.Block("var." + ref.Argument[0]); variable == nil || d.found[variable] != nil {
			d.follow(ref)
		}
	}
}

func (d *dependencies) follow(ref *Ref) {
	if ref.To.Kind != Call || ref.Whole || ref.In("depends_on") {
		d.visit(ref.To)
		return
	}
	d.enter(ref.To)
	for _, output := range ref.outputs() {
		d.visit(output)
	}
}

func (d *dependencies) visit(block *Block) {
	if d.found[block] != nil {
		return
	}
	d.found[block] = d.origin
	refs := slices.Clone(block.Refs)
	switch block.Kind {
	case Call:
		d.enter(block)
		for _, inner := range block.Callee.Blocks {
			d.visit(inner)
		}
	case Variable:
		for _, call := range d.calls[block.Module] {
			refs = append(refs, call.RefsIn(block.Name)...)
		}
	case Resource, Data, Ephemeral:
		name, _, _ := strings.Cut(block.Type, "_")
		if given := block.Argument("provider"); given != nil {
			name = cmp.Or(block.Literal("provider"), block.File.Text(given.Expr.Range()))
		}
		d.visitProvider(block.Module, name)
	default:
	}
	for _, ref := range refs {
		d.follow(ref)
	}
}

// visitProvider visits the configuration that a module knows by a name such as "aws.west".
func (d *dependencies) visitProvider(module *Module, name string) {
	if provider := module.Block("provider." + name); provider != nil {
		d.visit(provider)
		return
	}
	for _, call := range d.calls[module] {
		d.visitProvider(call.Module, cmp.Or(call.PassedProvider(name), name))
	}
}

// PassedProvider returns what a module block's `providers` gives under a name, or "".
func (b *Block) PassedProvider(name string) string {
	if b.Syntax == nil || b.Argument("providers") == nil {
		return ""
	}
	items, _ := hcl.ExprMap(b.Argument("providers").Expr) // Anything but an object has none.
	for _, item := range items {
		if strings.Trim(b.File.Text(item.Key.Range()), `"`) == name {
			return b.File.Text(item.Value.Range())
		}
	}
	return ""
}

// RefsIn returns the references in one argument.
func (b *Block) RefsIn(argument string) []*Ref {
	return slices.DeleteFunc(slices.Clone(b.Refs), func(ref *Ref) bool { return !ref.In(argument) })
}
