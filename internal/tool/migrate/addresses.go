package migrate

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

// moduleAddress is the address of a block within one module.
type moduleAddress struct {
	module  *config.Module
	address string
}

// claim returns a name, like the wanted one, that is free in the candidate's module after each of the given prefixes.
func (c *candidate) claim(wanted string, prefixes ...string) string {
	name := wanted
	isTaken := func(prefix string) bool {
		address := prefix + "." + name
		return c.Module.Block(address) != nil || c.step.claimed[moduleAddress{c.Module, address}] || c.step.former[address]
	}
	for n := 2; slices.ContainsFunc(prefixes, isTaken); n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	for _, prefix := range prefixes {
		c.step.claimed[moduleAddress{c.Module, prefix + "." + name}] = true
	}
	return name
}

// address claims a name after one prefix, such as "ephemeral.random_password", and returns the two together.
func (c *candidate) address(prefix, wanted string) string {
	return prefix + "." + c.claim(wanted, prefix)
}

// formerAddresses leaves the modules out of each address, since a moved block may reach into one.
func formerAddresses(configuration *config.Config) map[string]bool {
	former := map[string]bool{}
	for _, module := range configuration.Modules {
		for _, block := range module.Blocks {
			if from := argument(block.Syntax, "from"); from != nil && (block.Kind == config.Moved || block.Kind == config.Removed) {
				names := config.Names(from.Expr)
				former[strings.Join(names[max(0, len(names)-2):], ".")] = true
			}
		}
	}
	return former
}
