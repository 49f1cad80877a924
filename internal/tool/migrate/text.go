package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
)

// The functions here write new code as plain lines, which the editor then formats.

func quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// headerOf returns what opens the block of an address such as "ephemeral.random_password.db".
func headerOf(address string) string {
	names := strings.Split(address, ".")
	if len(names) == 2 {
		names = slices.Insert(names, 0, "resource")
	}
	return names[0] + " " + quote(names[1]) + " " + quote(names[2])
}

func typeIn(address string) string {
	names := strings.Split(address, ".")
	return names[len(names)-2]
}

// blockText sets each group of lines apart by an empty one.
func blockText(header string, groups ...[]string) string {
	var parts []string
	for _, lines := range groups {
		if len(lines) > 0 {
			parts = append(parts, strings.Join(lines, "\n")+"\n")
		}
	}
	if len(parts) == 0 {
		return header + " {}"
	}
	return fmt.Sprintf("%s {\n%s}", header, strings.Join(parts, "\n"))
}

func movedBlock(from, to string) string {
	return blockText("moved", []string{"from = " + from, "to = " + to})
}

// operand puts an expression's text in parentheses, unless an operator can follow it as it is.
func operand(expr hcl.Expression, text string) string {
	switch expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr:
		return "(" + text + ")"
	}
	return text
}

// textOf returns an expression with the edits so far. A heredoc gets the line end that it needs.
func textOf(editor *edit.Editor, block *config.Block, expr hcl.Expression) string {
	text := editor.Text(block, expr.Range())
	if strings.HasPrefix(text, "<<") {
		return "(" + strings.TrimRight(text, "\r\n") + "\n)"
	}
	return text
}

func (c *candidate) text(expr hcl.Expression) string {
	return textOf(c.step.editor, c.Block, expr)
}

func (c *candidate) expression(name string) string {
	return c.text(c.Argument(name).Expr)
}

// copyOf returns those of the named arguments that the block has.
func (c *candidate) copyOf(names ...string) []string {
	var lines []string
	for _, name := range names {
		if c.Argument(name) != nil {
			lines = append(lines, name+" = "+c.expression(name))
		}
	}
	return lines
}

// addLines adds to the block, after its last argument.
func (c *candidate) addLines(lines ...string) {
	c.step.editor.AddLines(c.Block, c.Syntax, lastArgument(c.Syntax), lines...)
}

func (c *candidate) addBlock(text string) {
	c.step.editor.AddBlock(c.Block, text)
}

// addAlike adds a block that has an instance for each of the candidate's.
func (c *candidate) addAlike(address string, provider []string, groups ...[]string) {
	meta := slices.Concat(c.copyOf("count", "for_each"), provider)
	c.addBlock(blockText(headerOf(address), append([][]string{meta}, groups...)...))
}
