package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Carrier returns the local value, module variable or module output that takes
// the reference's value further. It returns nil if the value ends here.
func (r *Ref) Carrier() *Block {
	switch from := r.From; {
	case from.Kind == Local:
		return from.Module.Block(from.Address())
	case from.Kind == Output && r.In("value") && !from.Module.IsRoot():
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
	return FollowExcept(start, nil)
}

// FollowExcept is Follow without the given references, and without what only they lead to.
func FollowExcept(start []*Ref, except map[*Ref]bool) []*Ref {
	type part struct {
		carrier *Block
		member  string
	}
	var flow []*Ref
	seen, followed := map[*Ref]bool{}, map[part]bool{}
	add := func(ref *Ref) {
		if !seen[ref] && !except[ref] {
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

// PicksBeyond returns the attributes that are taken from one instance of a block after
// carriers have handed it on, unchanged or as a branch of a condition. It returns false if it may be used in any other way.
func (r *Ref) PicksBeyond() (picks []Pick, known bool) {
	if r.To.Repetition() != nil && r.Key.Empty() {
		return nil, false
	}
	seen := map[*Block]bool{}
	for whole := []*Ref{r}; len(whole) > 0; whole = whole[1:] {
		carrier := whole[0].Carrier()
		_, isBranch := whole[0].Parents[0].(*hclsyntax.ConditionalExpr)
		if depth := len(whole[0].Parents); carrier == nil || seen[carrier] || depth > 2 || depth == 2 && !isBranch {
			return nil, false
		}
		seen[carrier] = true
		picks = append(picks, carrier.requiredAttributes()...)
		for _, use := range carrier.Uses {
			if use.Whole && use.To.Kind == Call {
				return nil, false
			} else if use.Whole {
				whole = append(whole, use)
			}
			for _, pick := range use.Picks {
				switch {
				case use.To.Kind != Call:
					picks = append(picks, pick)
				case len(pick.Path) > 1: // The first name is the output's.
					picks = append(picks, Pick{Path: pick.Path[1:]})
				default:
					whole = append(whole, use)
				}
			}
		}
	}
	return picks, true
}

// requiredAttributes returns those that a variable's type names, whether or not anything reads them.
func (b *Block) requiredAttributes() (picks []Pick) {
	if b.Kind != Variable || b.Argument("type") == nil {
		return nil
	}
	if call, _ := hcl.ExprCall(b.Argument("type").Expr); call != nil && len(call.Arguments) == 1 {
		attributes, _ := hcl.ExprMap(call.Arguments[0]) // Only an object's type has any.
		for _, attribute := range attributes {
			picks = append(picks, Pick{Path: []string{ConstantString(attribute.Key)}})
		}
	}
	return picks
}
