package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// reading says where a use finds an attribute after the move.
type reading struct {
	// address takes the place of the block's.
	address string
	// accessor takes the place of the attribute, if it is not empty. It is dropAccessor if the address is the value itself.
	accessor  string
	ephemeral bool
	// why and wayOut may explain an empty address.
	why, wayOut string
}

const dropAccessor = "-"

// redirect is an edit to a block that uses a candidate. One with no range removes that block.
type redirect struct {
	in   *config.Block
	span hcl.Range
	text string
}

// planUses works out how each use is redirected, and starts the flow with those that become ephemeral.
func (c *candidate) planUses() {
	for _, use := range c.Uses {
		why, wayOut := c.planUse(use)
		switch output := use.From; {
		case why == "":
		case output.Kind == config.Output && len(output.Uses) == 0 && !output.Module.IsRoot() && whyNotEditable(output) == "":
			c.redirects = append(c.redirects, redirect{in: output})
			c.remark += fmt.Sprintf(" %s, which no caller reads, is removed.", output.Address())
		default:
			c.leaveAt(use.Place(), why, wayOut)
		}
	}
	if c.to == c.Address() {
		return
	}
	for _, block := range c.step.imports[c.Block] {
		if c.unknownAtPlan || whyNotEditable(block) != "" || block.Has("identity") || block.Has("provider") {
			c.leaveAt(block.Place(), "an import block names the block", "delete the import block once every workspace has applied it")
			continue
		}
		// Our resources take the peers' IDs.
		steps, address := config.NameSteps(argument(block.Syntax, "to").Expr), c.to
		if len(steps) > 2 {
			address = "." + address
		}
		c.redirects = append(c.redirects, redirect{block, steps[len(steps)-2:].SourceRange(), address})
	}
}

func (c *candidate) planUse(use *config.Ref) (why, wayOut string) {
	picks := use.Picks
	switch isTrigger := use.In("lifecycle.replace_triggered_by"); {
	case use.In("depends_on"):
		picks = nil
	case isTrigger && (use.Whole || c.to != c.Address() || slices.ContainsFunc(picks, isPassword)):
		return "replace_triggered_by names the block, so its move could replace another",
			"take it out of replace_triggered_by, and after the move name the new block's number there"
	case use.Whole:
		return c.planWholeUse(use)
	}
	if len(picks) == 0 {
		picks = []config.Pick{{Path: []string{""}}}
	}
	var first reading
	var edits []redirect
	for _, pick := range picks {
		r := c.rewrite.read(use, pick)
		if r.why != "" {
			return r.why, r.wayOut
		} else if r.address == "" {
			return fmt.Sprintf("the %s of %s is read, which its successor does not give in the same form", attributeName(pick), kindOf(c.Block)),
				"take that from where it is made, or from a variable or a local value"
		}
		if first = cmp.Or(first, r); r.address != first.address {
			return "one loop reads both the block's secret and its other attributes", "give each a loop of its own"
		}
		if r.accessor == dropAccessor {
			edits = append(edits, redirect{use.From, pick.Range, ""})
		} else if r.accessor != "" {
			edits = append(edits, redirect{use.From, pick.Range, r.accessor})
		}
	}
	if first.address == c.Address() {
		return "", ""
	} else if use.From.File.WhyNotEditable != "" {
		return "the block is used in " + use.From.File.WhyNotEditable, wayOutOfFile(use.From)
	}
	c.redirects = append(append(c.redirects, edits...), redirect{use.From, use.Range, first.address})
	if first.ephemeral && !use.In("depends_on") {
		c.flow = append(c.flow, use)
	}
	return "", ""
}

func isPassword(pick config.Pick) bool {
	return strings.HasSuffix(pick.Path[0], "password")
}

func attributeName(pick config.Pick) string {
	if pick.Path[0] == "metadata" && len(pick.Path) > 1 {
		return "metadata." + pick.Path[1]
	}
	return pick.Path[0]
}

// kept is the reading of an attribute that the new block gives under the same name, if it is one of those listed.
func (c *candidate) kept(pick config.Pick, attributes ...string) reading {
	if pick.Path[0] == "" || slices.Contains(attributes, attributeName(pick)) {
		return reading{address: c.to}
	}
	return reading{}
}

func (c *candidate) redirectUses() {
	for _, r := range c.redirects {
		if r.span.Empty() {
			c.step.editor.RemoveBlock(r.in)
		} else {
			c.step.editor.Replace(r.in, r.span, r.text)
		}
	}
}

// readBack serves the uses that read a secret argument back from the block, as in aws_db_instance.it.password.
// A local value takes the argument's expression, and they read that.
type readBack struct {
	local, argument string
}

// read returns the zero value if the expression means nothing outside its block.
func (b *readBack) read(c *candidate, use *config.Ref, name string) reading {
	value := argument(c.Syntax, name)
	// With no instance, one(block).value fails, which try() may rely on. one(local.value) would be null.
	isTakenFromOne := slices.ContainsFunc(use.Parents, func(node hclsyntax.Node) bool {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		return isCall && call.Name == "one" && len(call.Args) == 1 && call.Args[0].Range() == use.Range
	})
	if value == nil || isTakenFromOne || ignores(c.Block, name) || usesInstanceKey(value.Expr) || b.local != "" && b.argument != name {
		return reading{}
	}
	if b.local == "" {
		b.local, b.argument = c.claim(c.Name+"_"+name, "local"), name
	}
	c.passesOn = append(c.passesOn, use)
	return reading{address: "local." + b.local, accessor: dropAccessor}
}

func (b *readBack) edit(c *candidate) {
	if b.local == "" {
		return
	}
	// The attribute had the argument's value as a string, and was hidden in plans.
	value := "sensitive(tostring(" + c.expression(b.argument) + "))"
	if strings.HasSuffix(b.argument, "data") {
		value = "sensitive({ for name, item in " + c.expression(b.argument) + " : name => tostring(item) if item != null })"
	}
	// A repeated block's uses pick an instance, so the local value has one item for each.
	if c.Argument("count") != nil {
		value = "[for _ in " + c.to + " : " + value + "]"
	} else if c.Argument("for_each") != nil {
		value = "{ for key, _ in " + c.to + " : key => " + value + " }"
	}
	c.addBlock(blockText("locals", []string{b.local + " = " + value}))
}
