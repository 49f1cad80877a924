package migrate

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

// A generated value or an access key exists only in state, so it takes two steps.
// The first has a tracking sink copy it to Secrets Manager. The second, once every
// state shows that, has everything read it from there.

const (
	secretType = "aws_secretsmanager_secret"
	storeType  = "mayfly_secretsmanager_secret_data"
	readerType = "mayfly_secretsmanager_secret_version"
)

// store is a tracking sink that holds a candidate's value and nothing else.
type store struct {
	*config.Block
	// members has the name in the secret of each attribute that is stored.
	members []pair
}

func storeName(c *candidate) string {
	noun := c.Type[strings.LastIndex(c.Type, "_")+1:]
	if strings.HasSuffix(c.Name, noun) {
		return c.Name
	}
	return c.Name + "_" + noun
}

// memberOf returns the name under which an attribute is stored, or will be. It is "" for one that is not.
func (c *candidate) memberOf(attribute string) string {
	if c.store != nil {
		return valueOf(c.store.members, attribute)
	}
	return valueOf(pairs(c.Members), attribute)
}

// neededMembers leaves out a key's SMTP password, unless something reads it.
func (c *candidate) neededMembers() []pair {
	return slices.DeleteFunc(pairs(c.Members), func(member pair) bool {
		isRead := slices.ContainsFunc(c.Uses, func(use *config.Ref) bool { return !use.Whole && use.Takes(member.name) })
		return strings.HasPrefix(member.name, "ses_") && !isRead
	})
}

// findStore looks for the sink of the first step. It fails if a state has the value and lacks the sink.
func (c *candidate) findStore(instances map[*config.Block][]*instance) error {
	if !c.needsStore() {
		return nil
	}
	for _, use := range c.Uses {
		if c.store = c.asStore(use.From); c.store != nil {
			break
		}
	}
	if c.store == nil {
		return nil
	}
	stored := map[slot]bool{}
	for _, i := range instances[c.store.Block] {
		stored[i.slot()] = stored[i.slot()] || !i.Stored.Tainted && i.Deposed == "" && i.holds("version_id") && !i.holds("data_wo_revision")
	}
	for _, i := range c.instances {
		if !stored[i.slot()] {
			return fmt.Errorf("%s: %w", i.state, lagError(i))
		}
	}
	return nil
}

// asStore goes by the block's form, so that one which a person wrote by the guide counts too.
func (c *candidate) asStore(block *config.Block) *store {
	data := objectIn(block.Syntax, "data_wo")
	isSink := kindOf(block) == storeType && whyNotEditable(block) == ""
	if !isSink || data == nil || len(block.Syntax.Body.Blocks) > 0 || block.Argument("secret_id") == nil {
		return nil
	}
	for name := range block.Syntax.Body.Attributes {
		if !matchesAny("count for_each provider secret_id region data_wo", name) {
			return nil
		}
	}
	for _, name := range []string{"count", "for_each"} {
		if compact(argumentText(block, name)) != compact(argumentText(c.Block, name)) {
			return nil
		}
	}
	found := &store{Block: block}
	for _, item := range data.Items {
		attribute, isOurs := strings.CutPrefix(block.File.Text(item.ValueExpr.Range()), c.Address()+ownKey(c.Block)+".")
		member := config.ConstantString(item.KeyExpr)
		if !isOurs || member == "" || valueOf(pairs(c.Members), attribute) == "" {
			return nil
		}
		found.members = append(found.members, pair{attribute, member})
	}
	for _, needed := range c.neededMembers() {
		if valueOf(found.members, needed.name) == "" {
			return nil
		}
	}
	return found
}

// compact takes the white space out, for comparing two pieces of code.
func compact(code string) string {
	return strings.Join(strings.Fields(code), "")
}

func (s *step) addStore(c *candidate) {
	s.providers.need(c.route)
	var provider, lifecycle []string
	if c.route.aws != "" {
		provider = []string{"provider = aws." + c.route.aws}
	}
	if protect := argument(nested(c.Syntax, "lifecycle"), "prevent_destroy"); protect != nil {
		lifecycle = []string{blockText("lifecycle", []string{c.File.Text(protect.SrcRange)})}
	}
	description := `description = "The value of ` + c.Address() + `, in the workspace ${terraform.workspace}"`
	s.editor.addBlock(c.Block, s.blockLike(c.Block, header(config.Resource, secretType, c.newName), provider,
		[]string{"name_prefix = " + quote(namePrefix(c.newName)), description}, lifecycle))

	lines := []string{"secret_id = " + secretType + "." + c.newName + ownKey(c.Block) + ".arn", "data_wo = {"}
	for _, member := range c.neededMembers() {
		lines = append(lines, member.value+" = "+c.Address()+ownKey(c.Block)+"."+member.name)
	}
	s.editor.addBlock(c.Block, s.blockLike(c.Block, header(config.Resource, storeType, c.newName), c.route.argument(), append(lines, "}")))
	c.outcome = fmt.Sprintf("is stored in a new secret, %s.%s. The next step takes it out of the state", secretType, c.newName)
}

// namePrefix keeps to the characters that a secret's name may have.
func namePrefix(name string) string {
	return strings.Map(func(r rune) rune {
		if r > 'z' || r == '_' {
			return '-'
		}
		return r
	}, name) + "-"
}

// storeAddress is that of the sink that holds the value once this step is applied.
func (c *candidate) storeAddress() string {
	if c.store == nil {
		return storeType + "." + c.newName
	}
	return c.store.Address()
}

func (s *step) swapGenerator(c *candidate) {
	s.retype(c, config.Ephemeral)
	pin := "1"
	if keepers := c.Argument("keepers"); keepers != nil {
		if !ignores(c.Block, "keepers") {
			pin = "jsonencode(" + s.expression(c.Block, "keepers") + ")"
		}
		s.editor.remove(c.Block, keepers.Range)
	}
	if lifecycle := nested(c.Syntax, "lifecycle"); lifecycle != nil {
		s.editor.remove(c.Block, lifecycle.Range())
	}

	sink := c.store.Block
	for _, use := range c.Uses {
		if use.From == sink && use.In("data_wo") {
			s.editor.replace(sink, use.Range, c.newAddress())
		}
	}
	s.editor.addLines(sink, sink.Syntax, lastArgument(sink.Syntax), "",
		"# The stored value is kept until this pin changes.", "data_wo_revision = "+pin, "keep_existing = true")
	s.editor.addBlock(sink, "# This fails the plan of a workspace that has not stored the value. Where it is stored, it only warns.\n"+
		movedBlock(c.Address(), sink.Address()))
	s.addReader(c, sink, sink.Address(), "version_id", s.copyOf(sink, "provider"))
	c.outcome = fmt.Sprintf("becomes ephemeral, and %s keeps today's value. The plan will warn that it cannot be moved, "+
		"and destroy it, which only takes it out of the state", sink.Address())
}

func (s *step) moveKey(c *candidate) {
	s.moveResource(c)
	sink := c.store.Block
	lines := append(s.copyOf(sink, "secret_id", "region"), "keys = {")
	lines = slices.Insert(lines, 0, "")
	for _, member := range c.store.members {
		lines = append(lines, objectKey(member.name)+" = "+quote(member.value))
	}
	s.editor.addLines(c.Block, c.Syntax, lastArgument(c.Syntax), append(lines, "}", "keep_existing = true")...)
	s.editor.removeBlock(sink)
	// The plan of the move knows the ID and not the version, so with the ID the copies show no change.
	s.addReader(c, c.Block, c.newAddress(), "id", c.route.argument())
	c.outcome += fmt.Sprintf(", and keeps today's key. The plan will destroy %s, which leaves the key in the secret", sink.Address())
}

// addReader adds, after the given block, the ephemeral resource that reads the value once the writer's attribute is known.
//
// The attribute goes through a local value, because OpenTofu puts off opening whatever names a resource that the plan
// changes. The copies would then be unknown in this step's plan, and whatever is made from them could be replaced.
func (s *step) addReader(c *candidate, after *config.Block, writer, attribute string, provider []string) {
	if len(c.flow) == 0 {
		return
	}
	sink := c.store.Block
	local, value := s.claimName(c.Module, c.readerName+"_written", "local"), writer+"."+attribute
	switch {
	case sink.Argument("count") != nil:
		value = writer + "[*]." + attribute
	case sink.Argument("for_each") != nil:
		value = fmt.Sprintf("{ for key, writer in %s : key => writer.%s }", writer, attribute)
	}
	s.editor.addBlock(after, "# wait_for names this local value, not the resource, so that OpenTofu can read the secret in a plan.\n"+
		blockText("locals", []string{local + " = " + value}))
	lines := append(s.copyOf(sink, "secret_id", "region"), "wait_for = local."+local+ownKey(sink))
	s.editor.addBlock(after, s.blockLike(sink, header(config.Ephemeral, readerType, c.readerName), provider, lines))
}
