package migrate

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
)

// lines returns what Mayfly's provider block needs in order to reach what the peer's does.
func (e end) lines(editor *edit.Editor) []string {
	lines := e.copySettings(editor, e.lacking(), "")
	if e.peer == kubernetes && len(lines) > 0 {
		return []string{blockText("kubernetes", lines)}
	}
	return lines
}

func (e end) copySettings(editor *edit.Editor, settings []setting, prefix string) []string {
	var lines []string
	for _, s := range settings {
		if s.block != nil {
			if text := e.copyBlock(editor, s); text != "" && len(lines) > 0 {
				lines = append(lines, "", text)
			} else if text != "" {
				lines = append(lines, text)
			}
			continue
		}
		name, qualified := strings.Replace(s.name, "cognitoidentityprovider", "cognitoidp", 1), prefix+s.name
		if qualified == "token" {
			qualified = string(e.peer) + ".token"
		}
		if prefix != "endpoints." || slices.Contains(endpointNames(), name) {
			lines = append(lines, name+" = "+adapted(e.module, qualified, s.value.Expr, textOf(editor, e.theirs, s.value.Expr)))
		}
	}
	return lines
}

func (e end) copyBlock(editor *edit.Editor, s setting) string {
	_, content := config.Nested(s.block)
	lines := e.copySettings(editor, settingsIn(content), s.name+".")
	role := content.Attributes["role_arn"]
	isRole := func(o config.Origin) bool { return isNeverEmpty(o) && !config.Constant(o.Expr).IsNull() }
	switch {
	case strings.HasPrefix(s.name, config.Placeholder):
		return blockText(s.name)
	case len(lines) == 0, strings.HasPrefix(s.name, "assume_role") && (role == nil || isAlwaysNull(e.module, role.Expr)):
		return ""
	case content != s.block.Body:
		repetition := e.copySettings(editor, settingsIn(&hclsyntax.Body{Attributes: s.block.Body.Attributes}), "dynamic.")
		return blockText("dynamic "+quote(s.name), repetition, []string{blockText("content", lines)})
	case role != nil && !e.module.Always(role.Expr, isRole):
		// The peer ignores a block with no role, and Mayfly refuses it.
		text := textOf(editor, e.theirs, role.Expr)
		lines[slices.Index(lines, "role_arn = "+text)] = "role_arn = " + s.name + ".value"
		repetition := []string{"for_each = compact([nonsensitive(" + text + ")])"}
		return blockText("dynamic "+quote(s.name), repetition, []string{blockText("content", lines)})
	}
	return blockText(s.name, lines)
}
