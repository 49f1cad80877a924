package config

import "slices"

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
	default:
	}
	for _, ref := range refs {
		d.follow(ref)
	}
}

// RefsIn returns the references in one argument.
func (b *Block) RefsIn(argument string) []*Ref {
	return slices.DeleteFunc(slices.Clone(b.Refs), func(ref *Ref) bool { return !ref.In(argument) })
}
