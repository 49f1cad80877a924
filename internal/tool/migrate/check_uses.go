package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// checkUses makes sure that each reference to the candidate can be redirected, and finds where its secret flows.
func (s *step) checkUses(c *candidate) {
	if c.Way == kinds.Switch {
		for _, use := range c.Uses {
			switch {
			case use.Whole && use.In("lifecycle.replace_triggered_by"):
				c.addObstacleAt(use.Place(), "an update to it replaces "+use.From.FullAddress(), "have replace_triggered_by name one attribute")
			case !use.In("depends_on") && use.Takes(c.secrets[0]):
				c.addObstacleAt(use.Place(), use.From.FullAddress()+" may read its "+c.secrets[0], "take the value from where it is made")
			}
		}
		return
	}
	var start []*config.Ref
	for _, use := range c.outsideUses() {
		if why, wayOut := c.cannotRedirect(use); why != "" {
			c.addObstacleAt(use.Place(), use.From.FullAddress()+" "+why, wayOut)
		} else if c.readsSecret(use) {
			start = append(start, use)
		}
	}
	c.flow = config.Follow(start)
	for _, block := range s.imports()[c.Block] {
		if c.needsStore() || whyNotEditable(block) != "" || block.Argument("identity") != nil || block.Argument("provider") != nil {
			c.addObstacleAt(block.Place(), "an import block names it", "delete that block once every workspace has applied it")
		}
	}
	if c.store != nil && c.Way == kinds.Key && len(c.store.Uses) > 0 {
		c.addObstacleAt(c.store.Uses[0].Place(), "the resource that stores it has to go, and is used here", "name the secret itself")
	}
}

// outsideUses leaves out those in the candidate's own store.
func (c *candidate) outsideUses() []*config.Ref {
	return slices.DeleteFunc(slices.Clone(c.Uses), func(use *config.Ref) bool {
		return c.store != nil && use.From == c.store.Block && use.In("data_wo")
	})
}

// readsSecret reports whether a use will read an ephemeral resource.
func (c *candidate) readsSecret(use *config.Ref) bool {
	if use.In("depends_on") {
		return false
	}
	return c.Way == kinds.Read || slices.ContainsFunc(use.Picks, func(pick config.Pick) bool { return c.readsBack(pick.Path[0]) })
}

// readsBack reports whether a secret attribute can be read from elsewhere once the block has changed.
func (c *candidate) readsBack(attribute string) bool {
	if c.Way == kinds.Client {
		return c.isSecret(attribute)
	}
	return c.isSecret(attribute) && c.memberOf(attribute) != ""
}

func (c *candidate) cannotRedirect(use *config.Ref) (why, wayOut string) {
	switch {
	case use.From.File.WhyNotEditable != "":
		return "uses it in " + use.From.File.WhyNotEditable, byHand + ": " + c.fix
	case use.In("depends_on"):
		return "", ""
	case use.In("lifecycle.replace_triggered_by"):
		return "is replaced when it changes", "take it out of replace_triggered_by, and name the sink's number there afterwards"
	case use.Whole:
		return "uses it as a whole", "name the attributes that it needs, as in [for x in … : x.name]"
	}
	for _, pick := range use.Picks {
		name := pick.Path[0]
		switch {
		case c.readsBack(name), c.Way == kinds.Read && c.isSecret(name) && matchesAny(c.Attributes, name):
			if slices.ContainsFunc(c.instances, func(i *instance) bool { return !i.holds(name) }) {
				return "reads its " + name + ", which is empty in a state and would become null", byHand
			}
		case c.Way != kinds.Read && c.readsSecret(use):
			return "reads its secret and its " + name + " in one loop", "give each a loop of its own"
		case matchesAny(c.Attributes, name), matchesAny(c.Attributes, strings.Join(pick.Path, ".")):
		case name == "bcrypt_hash":
			return "reads its bcrypt_hash, which would differ on every run", "store the password and its hash together, in one pinned sink"
		case c.Way == kinds.Copy && c.isSecret(name):
			return "reads its " + name + ", which a sink does not give",
				"take the value from where it is made, or read it with an ephemeral resource"
		default:
			return fmt.Sprintf("reads its %s, which %s does not give in the same form", attributeName(pick), c.target()),
				"take that from elsewhere"
		}
	}
	return "", ""
}

func attributeName(pick config.Pick) string {
	if pick.Path[0] == "metadata" {
		return strings.Join(pick.Path[:min(2, len(pick.Path))], ".")
	}
	return pick.Path[0]
}

// checkFlow makes sure that every place that the candidate's secret reaches takes an ephemeral value.
func (s *step) checkFlow(c *candidate) {
	for _, ref := range c.flow {
		if ref.From.Module.Source != "" && !c.free() {
			continue // The line that passes the value to that module has been named.
		}
		if why, wayOut := s.refusal(ref); why != "" {
			c.addObstacleAt(ref.Place(), why, wayOut)
		}
	}
}

// refusal says why a reference cannot read an ephemeral value, if it cannot.
func (s *step) refusal(ref *config.Ref) (why, wayOut string) {
	from, where := ref.From.FullAddress(), strings.Join(ref.Argument, ".")
	if name := ref.HashedBy(); name != "" {
		return fmt.Sprintf("%s passes it to %s(), and Terraform saves a hash of that call in a plan", from, name),
			"use templatestring(), or built-in functions"
	}
	if slices.Contains(ref.Functions, "ephemeralasnull") {
		return from + " passes it to ephemeralasnull(), which would drop it", "take that call out"
	}
	if carrier := ref.Carrier(); carrier != nil {
		if carrier.Kind == config.Local || carrier.Is("ephemeral") || whyNotEditable(carrier) == "" {
			return "", ""
		}
		return fmt.Sprintf("it goes to %s, which is not ephemeral and is %s", carrier.FullAddress(), whyNotEditable(carrier)),
			cmp.Or(wayOutOfModule(carrier.Module), "set ephemeral = true there")
	}
	switch last := ref.Argument[len(ref.Argument)-1]; {
	case matchesAny("count for_each dynamic.*", where):
		return fmt.Sprintf("%s uses it in %s", from, last), "repeat the block over names that do not come from the secret"
	case matchesAny("*precondition.condition *postcondition.condition validation.condition assert.condition", where):
		return "", ""
	case last == "error_message":
		return from + " shows it in an error_message", "leave it out of the message"
	case ref.From.Kind == config.Output:
		return from + " is a root output, which is kept in the state", s.table.wayOut("output", "value")
	case ref.From.Kind == config.Provider, ref.From.Kind == config.Ephemeral && ref.Argument[0] != "lifecycle":
		return "", ""
	case ref.From.Kind == config.Resource && (matchesAny("provisioner connection *_wo", ref.Argument[0]) || strings.HasSuffix(last, "_wo")):
		return "", ""
	}
	if user := s.byBlock[ref.From]; user != nil && user.takesEphemeral(ref) {
		if user.free() {
			return "", ""
		}
		user.holdsOthersBack = true
		return fmt.Sprintf("%s uses it in %s, and has to stay as it is", from, where), "see that block in this list"
	}
	return fmt.Sprintf("%s uses it in %s, which takes no ephemeral value", from, where), s.table.wayOut(kindOf(ref.From), ref.Argument[0])
}

// takesEphemeral reports whether a reference is in an argument that the candidate's move makes write-only.
func (c *candidate) takesEphemeral(ref *config.Ref) bool {
	where := strings.Join(ref.Argument, ".")
	switch c.Way {
	case kinds.Copy, kinds.Switch:
		return c.isSecret(where)
	case kinds.Split:
		return c.isSecret(where + "." + ref.Member)
	default:
		return false
	}
}
