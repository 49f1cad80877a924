package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// redirectUses has each reference name the new block, or the block that reads the secret back.
func (s *step) redirectUses(c *candidate) {
	for _, use := range c.outsideUses() {
		address := c.newAddress()
		switch {
		case c.Way == kinds.Generate && use.In("depends_on"):
			address = c.store.Address()
		case c.Way == kinds.Client && c.readsSecret(use):
			address = "ephemeral." + c.To + "." + c.readerName
		case c.store != nil && c.readsSecret(use):
			address = "ephemeral." + readerType + "." + c.readerName
			for _, pick := range use.Picks {
				s.editor.replace(use.From, pick.Range, ".values"+accessor(c.memberOf(pick.Path[0])))
			}
		}
		s.editor.replace(use.From, use.Range, address)
	}
}

func accessor(key string) string {
	if hclsyntax.ValidIdentifier(key) {
		return "." + key
	}
	return "[" + quote(key) + "]"
}

// imports returns the import blocks by the block that each names.
func (s *step) imports() map[*config.Block][]*config.Block {
	if s.importsOf == nil {
		s.importsOf = map[*config.Block][]*config.Block{}
		for _, module := range s.config.Modules {
			for _, block := range module.Blocks {
				if block.Kind == config.Import {
					s.importsOf[block.Target("to")] = append(s.importsOf[block.Target("to")], block)
				}
			}
		}
	}
	return s.importsOf
}

// redirectImports keeps each import block valid. Our resources take the peers' IDs.
func (s *step) redirectImports() {
	for _, c := range s.candidates {
		if !c.free() || c.Way == kinds.Switch {
			continue
		}
		for _, block := range s.imports()[c.Block] {
			steps := config.NameSteps(argument(block.Syntax, "to").Expr)
			address := c.newAddress()
			if len(steps) > 2 {
				address = "." + address
			}
			s.editor.replace(block, steps[len(steps)-2:].SourceRange(), address)
		}
	}
}

// retype gives the block its new keyword, labels and provider.
func (s *step) retype(c *candidate, keyword config.Kind) {
	s.editor.replace(c.Block, hcl.RangeBetween(c.Syntax.TypeRange, c.Syntax.LabelRanges[1]), header(keyword, c.To, c.newName))
	if c.Way == kinds.Generate {
		return
	}
	s.providers.need(c.route)
	if provider := c.Argument("provider"); provider != nil {
		s.editor.replace(c.Block, provider.Expr.Range(), c.route.reference())
	} else if c.route.awsOnly {
		s.editor.addLines(c.Block, c.Syntax, lastArgument(c.Syntax), c.route.argument()...)
	}
}

// moveResource does what every managed resource's move needs.
func (s *step) moveResource(c *candidate) {
	s.retype(c, config.Resource)
	s.rewriteIgnoreChanges(c)
	s.editor.addBlock(c.Block, movedBlock(c.Address(), c.newAddress()))
	c.outcome = "moves to " + c.newAddress()
}

func (s *step) moveCopy(c *candidate) {
	s.moveResource(c)
	var values []string
	if c.Way == kinds.Split {
		values = []string{c.splitArgument()}
		s.splitMap(c)
	} else {
		values = c.secretArguments()
		for _, name := range values {
			s.editor.replace(c.Block, c.Argument(name).NameRange, name+"_wo")
		}
	}
	if c.whyPinned != "" {
		s.editor.addLines(c.Block, c.Syntax, argument(c.Syntax, values[0]), values[0]+c.Pin+" = 1")
		c.outcome += fmt.Sprintf(". It is pinned, since %s, and writes only when %s changes", c.whyPinned, values[0]+c.Pin)
	}
}

func (s *step) splitMap(c *candidate) {
	name := c.splitArgument()
	lines := []string{name + "_wo = {"}
	for _, item := range c.secretItems() {
		// A comment at the end of the line goes with the item.
		lines = append(lines, s.editor.text(c.Block, itemRange(item))+s.editor.removeItem(c.Block, itemRange(item)))
	}
	s.editor.addLines(c.Block, c.Syntax, argument(c.Syntax, name), append(lines, "}")...)
}

// rewriteIgnoreChanges drops the entries that the new type lacks, and the value, whose place a pin takes.
// A map of secrets stays ignored as well, so that the keys which others have added to it stay.
func (s *step) rewriteIgnoreChanges(c *candidate) {
	entries, all := ignored(c.Block)
	var kept []string
	changed := all && c.whyPinned != ""
	if changed {
		// `all` would hide the pin too.
		for name := range strings.FieldsSeq(c.Arguments) {
			if name, _, _ = strings.Cut(name, "."); !slices.Contains(kept, name) {
				kept = append(kept, name)
			}
		}
		if c.isKeyed() {
			for _, name := range c.secretArguments() {
				kept = append(kept, name+"_wo")
			}
		}
	}
	for _, entry := range entries {
		path := entryPath(entry)
		switch {
		case c.isKeyed() && c.isSecret(path[0]) && c.Argument(path[0]) != nil:
			kept, changed = append(kept, path[0]+"_wo"), true
		case c.keepsIgnoring(path):
			kept = append(kept, c.File.Text(entry.Range()))
		default:
			changed = true
		}
	}
	lifecycle := nested(c.Syntax, "lifecycle")
	switch list := argument(lifecycle, "ignore_changes"); {
	case !changed:
	case len(kept) > 0:
		s.editor.replace(c.Block, list.Expr.Range(), "["+strings.Join(kept, ", ")+"]")
	case len(lifecycle.Body.Attributes)+len(lifecycle.Body.Blocks) > 1:
		s.editor.remove(c.Block, list.SrcRange)
	default:
		s.editor.remove(c.Block, lifecycle.Range())
	}
}

func (c *candidate) keepsIgnoring(path []string) bool {
	if namesPartOf(c.Arguments, path[0]) {
		return len(path) == 1 || matchesAny(c.Arguments, path[0]+"."+path[1])
	}
	return matchesAny(c.Arguments, path[0]) && !c.isSecret(strings.Join(path, "."))
}

func (s *step) moveClient(c *candidate) {
	s.moveResource(c)
	if len(c.flow) == 0 {
		return
	}
	client := c.newAddress() + ownKey(c.Block)
	arguments := []string{"user_pool_id = " + client + ".user_pool_id", "client_id = " + client + ".id"}
	s.editor.addBlock(c.Block, s.blockLike(c.Block, header(config.Ephemeral, c.To, c.readerName), c.route.argument(),
		append(arguments, s.copyOf(c.Block, "region")...)))
	c.outcome += ", and an ephemeral resource reads its secret"
}

func (s *step) makeEphemeral(c *candidate) {
	s.retype(c, config.Ephemeral)
	if metadata := nested(c.Syntax, "metadata"); metadata != nil {
		// Ours takes these arguments at the top level.
		inside := hcl.Range{Start: metadata.OpenBraceRange.End, End: metadata.CloseBraceRange.Start}
		s.editor.replace(c.Block, metadata.Range(), strings.TrimSpace(s.editor.text(c.Block, inside)))
	}
	if awaited := s.awaited(c); len(awaited) > 0 {
		s.editor.addLines(c.Block, c.Syntax, lastArgument(c.Syntax), "wait_for = ["+strings.Join(awaited, ", ")+"]")
	}
	c.outcome = "becomes " + c.newAddress()
}

// awaited lists what a data source is read after, in a run that changes it. An ephemeral
// resource waits only for values that are unknown, so it must be given those blocks' values.
func (s *step) awaited(c *candidate) []string {
	var awaited []string
	for _, ref := range c.Refs {
		waits := ref.To.Kind == config.Resource && (ref.In("depends_on") || s.writersIn(ref.To) != nil) ||
			ref.To.Kind == config.Call && ref.In("depends_on")
		if address := s.editor.text(c.Block, ref.Range); waits && !slices.Contains(awaited, address) {
			awaited = append(awaited, address)
		}
	}
	return awaited
}

func lastArgument(block *hclsyntax.Block) *hclsyntax.Attribute {
	arguments := config.Arguments(block.Body)
	if len(arguments) == 0 {
		return nil
	}
	return arguments[len(arguments)-1]
}

// markCarriers makes ephemeral each module variable and module output that a secret now passes through.
func (s *step) markCarriers(moving []*candidate) {
	marked := map[*config.Block]bool{}
	for _, c := range moving {
		if c.storing() {
			continue
		}
		for _, ref := range c.flow {
			carrier := ref.Carrier()
			if carrier == nil || carrier.Kind == config.Local || carrier.Is("ephemeral") || marked[carrier] {
				continue
			}
			marked[carrier] = true
			if existing := carrier.Argument("ephemeral"); existing != nil {
				s.editor.replace(carrier, existing.Expr.Range(), "true")
			} else {
				s.editor.addLines(carrier, carrier.Syntax, lastArgument(carrier.Syntax), "ephemeral = true")
			}
		}
	}
}
