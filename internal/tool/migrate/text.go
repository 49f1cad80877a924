package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

// The functions here write new blocks as plain lines, which the editor then formats.

func quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

func objectKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return quote(key)
}

func header(keyword config.Kind, labels ...string) string {
	text := string(keyword)
	for _, label := range labels {
		text += " " + quote(label)
	}
	return text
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

// blockLike writes a block that has an instance for each of the model's.
func (s *step) blockLike(model *config.Block, header string, provider []string, groups ...[]string) string {
	meta := slices.Concat(s.copyOf(model, "count", "for_each"), provider)
	return blockText(header, append([][]string{meta}, groups...)...)
}

// copyOf returns those of the named arguments that the block has, with this step's edits in them.
func (s *step) copyOf(block *config.Block, names ...string) []string {
	var lines []string
	for _, name := range names {
		if block.Argument(name) != nil {
			lines = append(lines, name+" = "+s.expression(block, name))
		}
	}
	return lines
}

func (s *step) expression(block *config.Block, name string) string {
	return s.editor.text(block, block.Argument(name).Expr.Range())
}
