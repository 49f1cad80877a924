package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
)

// form says what a block's successor does with its arguments. One in a nested block is written block.name.
type form struct {
	// kept are taken under the same name. Any other must be null in every call, or needless.
	kept []string
	// needless arguments and blocks are dropped.
	needless []string
}

func (f form) keeps(name string) bool {
	return slices.ContainsFunc(f.kept, func(kept string) bool { return kept == name || strings.HasPrefix(kept, name+".") })
}

// walk calls visit for each argument, and for each nested block that the form does not keep. One of the two is nil.
func (f form) walk(body *hclsyntax.Body, prefix string, visit func(name string, value *hclsyntax.Attribute, block *hclsyntax.Block)) {
	for _, value := range config.Arguments(body) {
		if name := prefix + value.Name; !slices.Contains([]string{"count", "for_each", "provider", "depends_on"}, name) {
			visit(name, value, nil)
		}
	}
	for _, block := range body.Blocks {
		if name, content := config.Nested(block); f.keeps(prefix + name) {
			f.walk(content, prefix+name+".", visit)
		} else if prefix+name != "lifecycle" {
			visit(prefix+name, nil, block)
		}
	}
}

// checkBody makes sure that the successor can do all that the block does.
func (c *candidate) checkBody(f form) {
	f.walk(c.Syntax.Body, "", func(name string, value *hclsyntax.Attribute, block *hclsyntax.Block) {
		switch {
		case f.keeps(name), slices.Contains(f.needless, name), value != nil && isAlwaysNull(c.Module, value.Expr):
		case name == "provisioner", name == "connection":
			c.leave(block.TypeRange.Start.Line, "the block has a "+name, "give that a terraform_data of its own")
		default:
			c.leave(c.Line, fmt.Sprintf("%s has %s, which its successor lacks", kindOf(c.Block), name), "take it out, if you can do without it")
		}
	})
	lifecycle := c.Nested("lifecycle")
	if lifecycle == nil {
		return
	}
	for _, block := range lifecycle.Body.Blocks {
		if block.Type != "precondition" { // The others read attributes through self.
			c.leave(block.TypeRange.Start.Line, "the block has a "+block.Type, "take that out until the block has moved")
		}
	}
	for _, value := range config.Arguments(lifecycle.Body) {
		if !matchesAny(value.Name, "ignore_changes", "create_before_destroy", "prevent_destroy", "replace_triggered_by") {
			c.leave(value.SrcRange.Start.Line, "the block has lifecycle."+value.Name, "take that out until the block has moved")
		} else if value.Name == "replace_triggered_by" && c.unknownAtPlan {
			c.leave(value.SrcRange.Start.Line, "replace_triggered_by rotates the value",
				"take that out, and after the move put the trigger in the pin")
		}
	}
}

// editBody drops what the successor lacks, and adapts the values that it is stricter about.
func (c *candidate) editBody(f form) {
	c.preconditions = nil
	f.walk(c.Syntax.Body, "", func(name string, value *hclsyntax.Attribute, block *hclsyntax.Block) {
		switch {
		case block != nil:
			c.step.editor.Remove(c.Block, block.Range())
		case f.keeps(name):
			text := c.text(value.Expr)
			if filtered := adapted(c.Module, name, value.Expr, text); filtered != text {
				c.step.editor.Replace(c.Block, value.Expr.Range(), filtered)
			}
		default:
			if !slices.Contains(f.needless, name) && !config.Constant(value.Expr).IsNull() {
				// A later caller that sets it must not be ignored in silence.
				c.preconditions = append(c.preconditions, blockText("precondition", []string{
					"condition = " + operand(value.Expr, c.text(value.Expr)) + " == null",
					"error_message = " + quote(name+" is not offered by "+typeIn(c.to)+"."),
				}))
			}
			c.step.editor.Remove(c.Block, value.SrcRange)
		}
	})
}

// retype gives the block the keyword and the labels of an address.
func (c *candidate) retype(address string) {
	c.step.editor.Replace(c.Block, hcl.RangeBetween(c.Syntax.TypeRange, c.Syntax.LabelRanges[1]), headerOf(address))
}

// useMayfly has the block name its configuration of Mayfly, if that is not the default.
func (c *candidate) useMayfly() {
	c.step.providers.need(c.route)
	if provider := c.Argument("provider"); provider != nil {
		c.step.editor.Replace(c.Block, provider.Expr.Range(), c.route.reference())
	} else if lines := c.route.argument(); lines != nil {
		c.addLines(lines...)
	}
}

// moveResource does what the move of every managed resource needs. ignored gives what an entry of ignore_changes becomes, or "".
func (c *candidate) moveResource(f form, ignored func(path []string) string) {
	c.retype(c.to)
	c.useMayfly()
	c.editBody(f)
	c.editLifecycle(func(path []string) string {
		if ignored != nil && ignored(path) != "" {
			return ignored(path)
		} else if f.keeps(path[0]) && (len(path) == 1 || f.keeps(path[0]+"."+path[1]) || slices.Contains(f.kept, path[0])) {
			return path[0]
		}
		return ""
	})
	c.addBlock(movedBlock(c.Address(), c.to))
}

// editLifecycle adds the preconditions, and edits ignore_changes entry by entry so that its comments stay.
// rename gives the first name of an entry, or "" to drop it.
func (c *candidate) editLifecycle(rename func(path []string) string) {
	editor, lifecycle := c.step.editor, c.Nested("lifecycle")
	if lifecycle == nil && len(c.preconditions) > 0 {
		editor.AddLines(c.Block, c.Syntax, nil, "", blockText("lifecycle", c.preconditions))
	} else if len(c.preconditions) > 0 {
		editor.AddLines(c.Block, lifecycle, nil, c.preconditions...)
	}
	entries, _ := ignoredEntries(c.Block)
	dropped := 0
	for _, entry := range entries {
		reference := c.File.Unquoted(entry)
		path := entryPath(reference)
		if name := rename(path); name == "" {
			editor.RemoveEntry(c.Block, entry.Range())
			dropped++
		} else if name != path[0] {
			editor.Replace(c.Block, entry.Range(), name)
		}
	}
	if dropped == 0 || dropped < len(entries) || hasComment(c.File.Text(lifecycle.Range())) {
		return
	}
	if len(lifecycle.Body.Attributes)+len(lifecycle.Body.Blocks)+len(c.preconditions) > 1 {
		editor.Remove(c.Block, argument(lifecycle, "ignore_changes").SrcRange)
	} else {
		editor.Remove(c.Block, lifecycle.Range())
	}
}

func keepEntry(path []string) string { return path[0] }

func hasComment(code string) bool {
	tokens, _ := hclsyntax.LexConfig([]byte(code), "", hcl.InitialPos) // It has been parsed.
	return slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool { return token.Type == hclsyntax.TokenComment })
}
