package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
)

// The functions here choose the route by which a candidate's new blocks reach its account or cluster.

// routeLikePeer gives the candidate the configuration of Mayfly that reaches what its own provider does.
func (c *candidate) routeLikePeer() {
	r := route{module: c.Module, peer: aws}
	alias := &r.aws
	if strings.HasPrefix(c.Type, "kubernetes_") {
		r.peer, alias = kubernetes, &r.kubernetes
	}
	var ok bool
	if *alias, ok = aliasIn(cmp.Or(argumentText(c.Block, "provider"), string(r.peer)), r.peer); ok {
		c.takeRoute(r)
	} else {
		c.leave(c.Line, fmt.Sprintf("the block's provider is not given as %s or %[1]s.ALIAS", r.peer), byHand)
	}
}

func (c *candidate) takeRoute(r route) {
	// A configuration for both peers must be written in one place, and must not hide one that a module inherits.
	isApart := func(e end) bool {
		isInChild := e.theirs != nil && e.theirs.File.Generator == nil && len(e.module.Callers) > 0
		return isInChild || e.unit != nil && e.peer == kubernetes
	}
	if slices.ContainsFunc(c.step.routes.follow(r).ends, isApart) {
		r.only = r.peer
	}
	c.route = r
}

// checkProviderCycles finishes the candidates' routes. Mayfly's settings are copied from the peers',
// and a provider cannot be configured by its own resources, so what those settings come from is set apart.
func (s *step) checkProviderCycles(candidates []*candidate) {
	var settings []*config.Ref
	isSeen := map[route]bool{}
	for _, c := range candidates {
		if c.route.peer != kubernetes || isSeen[c.route] {
			continue
		}
		isSeen[c.route] = true
		for _, e := range s.routes.follow(c.route).ends {
			if e.theirs != nil && e.only == "" {
				settings = append(settings, e.theirs.Refs...)
			}
		}
	}
	for _, module := range s.config.Modules {
		if ours := module.Block("provider." + providerName); ours != nil {
			settings = append(settings, ours.Refs...)
		}
	}
	feedsSettings := config.Dependencies(settings)
	for _, c := range candidates {
		if c.route.module == nil {
			continue
		} else if feedsSettings[c.Block] != nil && c.route.alias() == "" {
			c.route.only = c.route.peer
		}
		c.obstacles = append(c.obstacles, s.routes.follow(c.route).obstacles...)
	}
}

// routeToStore chooses where a new secret is made: in the account and the region that the module already works in.
func (c *candidate) routeToStore() {
	if strings.HasPrefix(c.Type, "aws_") {
		c.routeLikePeer()
	} else if alias, found := c.step.routes.storeAlias(c.Module); found {
		c.takeRoute(route{module: c.Module, peer: aws, aliases: aliases{aws: alias}})
	} else {
		c.leave(c.Line, "the value has to be stored in Secrets Manager, and the module has no default configuration of hashicorp/aws",
			`add a provider "aws" block for the account that should keep it`)
	}
}

// storeAlias chooses the alias of hashicorp/aws for a new secret: the module's default, or else the only one that it uses.
func (p *routes) storeAlias(module *config.Module) (alias string, found bool) {
	if used := p.awsAliases(module); p.hasDefault(module) {
		return "", true
	} else if len(used) == 1 {
		return used[0], true
	}
	return "", false
}

func (p *routes) awsAliases(module *config.Module) []string {
	used, known := p.storeAliases[module]
	if known {
		return used
	}
	for _, block := range module.Blocks {
		alias, ok := aliasIn(cmp.Or(argumentText(block, "provider"), string(aws)), aws)
		if strings.HasPrefix(block.Type, "aws_") && ok && !slices.Contains(used, alias) {
			used = append(used, alias)
		}
	}
	p.storeAliases[module] = used
	return used
}

// hasDefault reports whether, in every call, the module's default hashicorp/aws is one that somebody chose.
func (p *routes) hasDefault(module *config.Module) bool {
	if module.Block("provider.aws") != nil || slices.Contains(p.awsAliases(module), "") {
		return true
	}
	for _, root := range module.TopOf {
		// With no provider block at all, the environment configures every module alike.
		declares := slices.ContainsFunc(module.Blocks, func(b *config.Block) bool { return b.Kind == config.Provider && b.Type == string(aws) })
		usesAWS := false
		for inner := range root.Prefixes {
			usesAWS = usesAWS || slices.Contains(p.awsAliases(inner), "")
		}
		if declares || !usesAWS {
			return false
		}
	}
	return !slices.ContainsFunc(module.Callers, func(call *config.Block) bool {
		return call.PassedProvider(string(aws)) == "" && !p.hasDefault(call.Module)
	})
}
