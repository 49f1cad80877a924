package config

import (
	"slices"
	"strings"
)

// Carrier returns the local value, module variable or module output that takes
// the reference's value further. It returns nil if the value ends here.
func (r *Ref) Carrier() *Block {
	switch from := r.From; {
	case from.Kind == Local:
		return from.Module.Block(from.Address())
	case from.Kind == Output && r.In("value") && len(from.Module.Callers) > 0:
		return from.Module.Block(from.Address())
	case from.Kind == Call:
		return from.Callee.Block("var." + r.Argument[0])
	}
	return nil
}

// Follow returns the given references, and every other that may read their values through carriers.
//
// A variable or an output is followed as a whole, in every call. So is a local
// value, except that one which is written as an object keeps its members apart.
func Follow(start []*Ref) []*Ref {
	type part struct {
		carrier *Block
		member  string
	}
	var flow []*Ref
	seen, followed := map[*Ref]bool{}, map[part]bool{}
	add := func(ref *Ref) {
		if !seen[ref] {
			seen[ref] = true
			flow = append(flow, ref)
		}
	}
	for _, ref := range start {
		add(ref)
	}
	for i := 0; i < len(flow); i++ {
		next := part{carrier: flow[i].Carrier()}
		if flow[i].From.Kind == Local {
			next.member = flow[i].Member
		}
		if next.carrier == nil || followed[next] {
			continue
		}
		followed[next] = true
		for _, use := range next.carrier.Uses {
			if !use.In("depends_on") && (next.member == "" || use.Takes(next.member)) {
				add(use)
			}
		}
	}
	return flow
}

// HashedBy returns the function, if any, of whose arguments Terraform saves a hash in a plan.
func (r *Ref) HashedBy() string {
	for _, name := range r.Functions {
		if name = strings.TrimPrefix(name, "core::"); name == "templatefile" || strings.HasPrefix(name, "provider::") {
			return name
		}
	}
	return ""
}

// HashedEphemerals returns each reference that passes an ephemeral value to templatefile() or a provider's function.
func (c *Config) HashedEphemerals() []*Ref {
	var start []*Ref
	for _, module := range c.Modules {
		for _, block := range module.Blocks {
			if block.Kind == Ephemeral || (block.Kind == Variable || block.Kind == Output) && block.Is("ephemeral") {
				start = append(start, block.Uses...)
			}
		}
	}
	return slices.DeleteFunc(Follow(start), func(ref *Ref) bool { return ref.HashedBy() == "" })
}

// Dependencies returns the given blocks, and all that Terraform may have to evaluate before them.
func Dependencies(start []*Block) map[*Block]bool {
	found, entered := map[*Block]bool{}, map[*Block]bool{}
	var visit func(*Block)
	// visitCall follows some of a module block's arguments.
	visitCall := func(call *Block, arguments ...string) {
		for _, ref := range call.Refs {
			if slices.Contains(arguments, ref.Argument[0]) {
				visitTargets(ref, visit)
			}
		}
	}
	var enter func(*Module)
	enter = func(module *Module) {
		for _, call := range module.Callers {
			if !entered[call] {
				entered[call] = true
				visitCall(call, "count", "for_each", "depends_on")
				enter(call.Module)
			}
		}
	}
	visit = func(block *Block) {
		if found[block] {
			return
		}
		found[block] = true
		enter(block.Module)
		for _, ref := range block.Refs {
			visitTargets(ref, visit)
		}
		for _, inner := range block.within() {
			visit(inner)
		}
		if block.Kind == Variable {
			for _, call := range block.Module.Callers {
				visitCall(call, block.Name)
			}
		}
	}
	for _, block := range start {
		visit(block)
	}
	return found
}

func visitTargets(ref *Ref, visit func(*Block)) {
	if ref.To.Kind != Call || ref.Whole {
		visit(ref.To)
		return
	}
	for _, output := range ref.outputs() {
		visit(output)
	}
}

// within returns the blocks of the module that a module block calls.
func (b *Block) within() []*Block {
	if b.Callee == nil {
		return nil
	}
	return b.Callee.Blocks
}
