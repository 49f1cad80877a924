package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

const byHand = "make this change by hand"

// checkBlock looks for obstacles in the candidate's own text, in its state and in its provider.
func (s *step) checkBlock(c *candidate) {
	if why := whyNotEditable(c.Block); why != "" {
		place := c.Place()
		if place.Call != nil {
			place = *place.Call
		}
		c.addObstacleAt(place, "it is "+why, cmp.Or(wayOutOfModule(c.Module), byHand+": "+c.fix))
		return
	}
	if slices.ContainsFunc(c.instances, func(i *instance) bool { return i.Stored.Tainted || i.Deposed != "" }) {
		c.addObstacle(c.Line, "a state shows that it is about to be replaced", "apply first")
	}
	s.checkVersions(c)
	if c.Way == kinds.Switch {
		if secret := c.secrets[0]; ignores(c.Block, secret) {
			c.addObstacle(c.Argument(secret).Range.Start.Line,
				fmt.Sprintf("%s is under ignore_changes, so the live one may differ, and %[1]s_wo would overwrite it", secret),
				"take the argument out, or make sure that the two agree and drop it from ignore_changes")
		} else {
			s.checkDrift(c)
		}
		return
	}
	c.checkBody(c.Syntax.Body, "")
	switch c.Way {
	case kinds.Copy:
		s.checkCopy(c)
		s.checkDrift(c)
	case kinds.Split:
		c.checkSplit()
		s.checkDrift(c)
	case kinds.Read:
		s.checkOrder(c)
	case kinds.Generate, kinds.Key:
		c.checkStorable()
	default:
	}
	var err error
	if c.route, err = s.providers.routeOf(c); err != nil {
		c.addObstacle(c.Line, err.Error(), byHand+", with a provider configuration for the same account or cluster")
	}
}

func wayOutOfModule(module *config.Module) string {
	const copyIt = "copy that module into the root module's folder, point source at the copy, and run migrate again"
	switch {
	case module.Source == "":
		return ""
	case config.IsLocalSource(module.Source):
		return copyIt
	}
	return "use a release of it that has write-only arguments, or " + copyIt
}

func (c *candidate) lacks(line int, what string) {
	c.addObstacle(line, fmt.Sprintf("it uses %s, which %s lacks", what, c.target()), "do without it, or "+byHand)
}

func (c *candidate) target() string {
	if c.Way == kinds.Read || c.Way == kinds.Generate {
		return "ephemeral " + c.To
	}
	return c.To
}

func (c *candidate) checkBody(body *hclsyntax.Body, prefix string) {
	for _, argument := range config.Arguments(body) {
		name := prefix + argument.Name
		carried := matchesAny("count for_each provider depends_on "+c.Arguments, name) ||
			c.Way == kinds.Copy && c.isSecret(name) || c.Way == kinds.Generate && name == "keepers"
		if !carried {
			c.lacks(argument.SrcRange.Start.Line, name)
		}
	}
	for _, block := range body.Blocks {
		name, content := config.Nested(block)
		switch {
		case prefix+name == "lifecycle":
			c.checkLifecycle(block)
		case name == "provisioner", name == "connection":
			c.addObstacle(block.TypeRange.Start.Line, "it has a "+name+" block", "give that a terraform_data of its own")
		case !namesPartOf(c.Arguments, prefix+name), c.Way == kinds.Read && name == "metadata" && block.Type == "dynamic":
			c.lacks(block.TypeRange.Start.Line, "a "+block.Type+" block")
		default:
			c.checkBody(content, prefix+name+".")
		}
	}
}

func (c *candidate) checkLifecycle(lifecycle *hclsyntax.Block) {
	for _, block := range lifecycle.Body.Blocks {
		// A postcondition reads attributes through self, and a generator's lifecycle block goes.
		if block.Type != "precondition" || c.Way == kinds.Generate {
			c.addObstacle(block.TypeRange.Start.Line, "it has a "+block.Type, "take that out until the block has moved")
		}
	}
	for _, argument := range config.Arguments(lifecycle.Body) {
		switch name := argument.Name; {
		case name == "replace_triggered_by" && c.needsStore():
			c.addObstacle(argument.SrcRange.Start.Line, "replace_triggered_by rotates it",
				"take that out, and put the trigger in the new block's pin")
		case !matchesAny("ignore_changes create_before_destroy prevent_destroy replace_triggered_by", name):
			c.lacks(argument.SrcRange.Start.Line, "lifecycle."+name)
		}
	}
	entries, _ := ignored(c.Block)
	for _, entry := range entries {
		path := entryPath(entry)
		line, joined := entry.Range().Start.Line, strings.Join(path, ".")
		switch _, plain := entry.(*hclsyntax.ScopeTraversalExpr); {
		case !plain:
			c.addObstacle(line, "ignore_changes has an entry in quotes", "take the quotes off")
		case len(path) > 1 && (path[0] == "keepers" || c.isSecret(path[0])):
			c.addObstacle(line, "ignore_changes covers only a part of "+path[0],
				byHand+", with one resource for each part that changes on its own")
		case c.Way == kinds.Split && c.isSecret(joined):
			c.whyPinned = "its value was under ignore_changes"
		}
	}
}

func (s *step) checkCopy(c *candidate) {
	isIgnored := slices.ContainsFunc(c.secrets, func(name string) bool { return ignores(c.Block, name) && c.Argument(name) != nil })
	for _, i := range c.instances {
		if stages := i.value("version_stages"); stages != nil && !strings.Contains(string(stages), `"AWSCURRENT"`) {
			c.whyPinned = "its version is no longer the current one"
		} else if i.holds("secret_id") && (s.selfRotating[i.text("secret_id")] || s.selfRotating[i.text("arn")]) {
			c.whyPinned = "its secret rotates itself"
		}
	}
	if isIgnored {
		c.whyPinned = "its value was under ignore_changes"
	}
	if c.isKeyed() {
		c.checkKeys()
		c.checkItems()
	} else if len(c.secretArguments()) == 0 {
		c.addObstacle(c.Line, "the state holds a value that the block does not set", "apply first")
	}
}

// isKeyed reports whether the copy's secrets are maps, from which the sink removes the keys that are not declared.
func (c *candidate) isKeyed() bool {
	return slices.Contains(c.secrets, "data")
}

// checkKeys makes sure, where the keys can be read off the block, that the move would remove none.
func (c *candidate) checkKeys() {
	for _, name := range c.secrets {
		declared, known := constantKeys(objectIn(c.Syntax, name))
		// The peer leaves a Secret's keys alone if the argument is null, and otherwise removes others' keys itself.
		if value := argument(c.Syntax, name); value != nil && (ignores(c.Block, name) || !known && !mayBeNull(c.Module, value.Expr)) {
			continue
		}
		for _, i := range c.instances {
			isCovered := func(key string) bool {
				fromCluster := i.text("type") == "kubernetes.io/service-account-token" && matchesAny("token ca.crt namespace", key)
				return fromCluster || slices.Contains(declared, key) || name == "data" && slices.Contains(i.keys("binary_data"), key)
			}
			if len(slices.DeleteFunc(i.keys(name), isCovered)) > 0 {
				c.addObstacle(c.Line, "the state lists keys in "+name+" that the block may not declare, and a move would remove them",
					"apply first; if something else writes them, move it by hand and list them in release_keys")
			}
		}
	}
}

const dropNulls = "leave out what is null, as in { for k, v in {…} : k => v if v != null }"

// checkItems makes sure that no item of a map is null. The peer drops such an item, and a sink refuses it.
// A key that every instance lacks passes unless it is an optional input: migrate itself asks people to add such keys.
func (c *candidate) checkItems() {
	for _, name := range c.secrets {
		object := objectIn(c.Syntax, name)
		if object == nil {
			continue
		}
		for _, item := range object.Items {
			key, line := config.ConstantString(item.KeyExpr), item.KeyExpr.Range().Start.Line
			lacking := slices.DeleteFunc(slices.Clone(c.instances), func(i *instance) bool { return i.value(name+"."+key) != nil })
			switch {
			case mayBeNull(c.Module, item.ValueExpr):
				c.addObstacle(line, "an item of "+name+" may be null, which a sink refuses", dropNulls)
			case key == "" || len(lacking) == 0:
			case isOptionalInput(c.Module, item.ValueExpr):
				c.addObstacle(line, "a state lacks this key of "+name+", so it is null or has not been written", "apply first, or "+dropNulls)
			case len(lacking) < len(c.instances) && !ignores(c.Block, name):
				c.addObstacle(line, "some instances lack this key of "+name+", so it is null there or has not been written", "apply first, or "+dropNulls)
			}
		}
	}
}

// splitArgument is the map of which some keys are secret.
func (c *candidate) splitArgument() string {
	name, _, _ := strings.Cut(c.secrets[0], ".")
	return name
}

func (c *candidate) secretItems() []hclsyntax.ObjectConsItem {
	object := objectIn(c.Syntax, c.splitArgument())
	if object == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(object.Items), func(item hclsyntax.ObjectConsItem) bool {
		return !c.isSecret(c.splitArgument() + "." + config.ConstantString(item.KeyExpr))
	})
}

func (c *candidate) checkSplit() {
	name := c.splitArgument()
	keys, known := constantKeys(objectIn(c.Syntax, name))
	if !known || len(c.secretItems()) == 0 {
		c.addObstacle(c.Line, name+" is not written as an object with plain keys", "write it so, or "+byHand)
	}
	for _, item := range c.secretItems() {
		if mayBeNull(c.Module, item.ValueExpr) {
			c.addObstacle(item.KeyExpr.Range().Start.Line, "an item of "+name+" may be null, which a sink refuses", byHand)
		}
	}
	entries, all := ignored(c.Block)
	switch {
	case all, slices.ContainsFunc(entries, func(entry hclsyntax.Expression) bool { return slices.Equal(entryPath(entry), []string{name}) }):
		c.whyPinned = "its value was under ignore_changes"
	case slices.Contains(keys, "private_key"):
		c.whyPinned = "Cognito never shows a private key"
	}
}

func (c *candidate) checkStorable() {
	if len(c.instances) == 0 {
		c.addObstacle(c.Line, "no given state has it, so none could show that its value is stored", "give -state for a workspace that has it")
	}
	if slices.ContainsFunc(c.instances, func(i *instance) bool { return !i.holds(c.secrets[0]) }) {
		c.addObstacle(c.Line, "a state does not hold its "+c.secrets[0]+", so that cannot be stored", byHand+": "+c.fix)
	}
}
