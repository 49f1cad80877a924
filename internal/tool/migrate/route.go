package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

const (
	providerName   = "mayfly"
	providerSource = "terraform.local/mayfly/mayfly"
)

// peer is one of the two providers whose settings one configuration of Mayfly takes.
type peer string

const (
	aws        peer = "aws"
	kubernetes peer = "kubernetes"
)

// aliases names a configuration of Mayfly by the two that it stands for. "" is a provider's default one.
type aliases struct {
	aws, kubernetes string
	// awsOnly is for reading what other settings are made from, such as an EKS token.
	awsOnly bool
}

func (a aliases) of(p peer) string {
	if p == aws {
		return a.aws
	}
	return a.kubernetes
}

func (a aliases) alias() string {
	switch {
	case a.awsOnly:
		return strings.TrimPrefix(a.aws+"_aws_only", "_")
	case a.kubernetes == "":
		return a.aws
	}
	return strings.TrimPrefix(a.aws+"_kubernetes_"+a.kubernetes, "_")
}

func (a aliases) reference() string {
	return dotted(providerName, a.alias())
}

// argument returns the line, if one is needed, by which a new block uses the configuration.
func (a aliases) argument() []string {
	if a.alias() == "" {
		return nil
	}
	return []string{"provider = " + a.reference()}
}

func dotted(name, alias string) string {
	return strings.TrimSuffix(name+"."+alias, ".")
}

// route says that a module needs a configuration of Mayfly to reach what one peer reaches there.
// It leads up through each call of the module to provider blocks in the root.
type route struct {
	module *config.Module
	aliases
	peer peer
}

// providers works out, and then writes, the provider blocks and all that hands them down.
type providers struct {
	config *config.Config
	editor *editor

	checked map[route]checkedRoute
	// storeAliases has the aliases of hashicorp/aws under which each module's generated values could be stored.
	storeAliases map[*config.Module][]string
	// needed has the routes to write, in order.
	needed   []route
	isNeeded map[route]bool
	newFiles map[*config.Module]*config.File
}

type checkedRoute struct {
	// peers are the provider blocks at the route's ends.
	peers []*config.Block
	err   error
}

func newProviders(configuration *config.Config, editor *editor) *providers {
	return &providers{
		config: configuration, editor: editor, checked: map[route]checkedRoute{}, storeAliases: map[*config.Module][]string{},
		isNeeded: map[route]bool{}, newFiles: map[*config.Module]*config.File{},
	}
}

func (p *providers) routeOf(c *candidate) (route, error) {
	r := route{module: c.Module, peer: aws}
	var err error
	switch {
	case c.Way == kinds.Generate && c.store != nil:
		return route{}, nil // The store has its provider.
	case c.Way == kinds.Generate:
		r.aws, err = p.storeAlias(c.Module)
	case strings.HasPrefix(c.Type, "kubernetes_"):
		r.peer = kubernetes
		r.kubernetes, err = aliasUsed(c.Block, kubernetes)
	default:
		r.aws, err = aliasUsed(c.Block, aws)
	}
	if err != nil {
		return r, err
	}
	return r, p.check(r).err
}

func (p *providers) peersOf(r route) []*config.Block {
	return p.checked[r].peers
}

func aliasUsed(block *config.Block, of peer) (string, error) {
	if block.Argument("provider") == nil {
		return "", nil
	}
	return aliasIn(argumentText(block, "provider"), of)
}

func aliasIn(reference string, of peer) (string, error) {
	name, alias, _ := strings.Cut(strings.Trim(reference, `"`), ".")
	if name != string(of) || alias != "" && !hclsyntax.ValidIdentifier(alias) {
		return "", fmt.Errorf("its provider is not given as %s or %[1]s.ALIAS", of)
	}
	return alias, nil
}

// storeAlias chooses the account and the region for a new secret: those that the module already works in.
func (p *providers) storeAlias(module *config.Module) (string, error) {
	choices, known := p.storeAliases[module]
	if !known {
		if choices = awsAliases(module); slices.Contains(choices, "") || len(choices) == 0 && p.hasDefault(module) {
			choices = []string{""}
		}
		p.storeAliases[module] = choices
	}
	if len(choices) != 1 {
		return "", errors.New("its value has to be stored in Secrets Manager, and the module has no default configuration of hashicorp/aws")
	}
	return choices[0], nil
}

func awsAliases(module *config.Module) []string {
	var used []string
	for _, block := range module.Blocks {
		if alias, err := aliasUsed(block, aws); strings.HasPrefix(block.Type, "aws_") && err == nil && !slices.Contains(used, alias) {
			used = append(used, alias)
		}
	}
	return used
}

// hasDefault reports whether, in every call, the module's default hashicorp/aws is one that somebody chose.
func (p *providers) hasDefault(module *config.Module) bool {
	if module.Block("provider.aws") != nil || slices.Contains(awsAliases(module), "") {
		return true
	}
	if len(module.Callers) == 0 {
		// With no provider block at all, the environment configures every module alike.
		declares := slices.ContainsFunc(module.Blocks, func(b *config.Block) bool { return b.Kind == config.Provider && b.Type == string(aws) })
		return !declares && slices.ContainsFunc(p.config.Modules, func(m *config.Module) bool { return len(awsAliases(m)) > 0 })
	}
	return !slices.ContainsFunc(module.Callers, func(call *config.Block) bool {
		return passedProvider(call, string(aws)) == "" && !p.hasDefault(call.Module)
	})
}

// passedProvider returns what a module block's `providers` gives under a name, or "".
func passedProvider(call *config.Block, name string) string {
	if object := objectIn(call.Syntax, "providers"); object != nil {
		for _, item := range object.Items {
			if strings.Trim(call.File.Text(item.KeyExpr.Range()), `"`) == name {
				return call.File.Text(item.ValueExpr.Range())
			}
		}
	}
	return ""
}

// above returns the route in the module that makes a call. What the call does not pass is inherited.
func (r route) above(call *config.Block) (route, error) {
	next := route{module: call.Module, peer: r.peer}
	var err1, err2 error
	next.aws, err1 = aliasIn(cmp.Or(passedProvider(call, dotted(string(aws), r.aws)), string(aws)), aws)
	next.kubernetes, err2 = aliasIn(cmp.Or(passedProvider(call, dotted(string(kubernetes), r.kubernetes)), string(kubernetes)), kubernetes)
	return next, cmp.Or(err1, err2)
}

func (p *providers) check(r route) checkedRoute {
	result, known := p.checked[r]
	if !known {
		result.peers, result.err = p.follow(r)
		p.checked[r] = result
	}
	return result
}

func (p *providers) follow(r route) ([]*config.Block, error) {
	if err := checkRequirements(r); err != nil {
		return nil, err
	}
	block := r.module.Block("provider." + dotted(string(r.peer), r.of(r.peer)))
	if len(r.module.Callers) == 0 {
		if block == nil && r.of(r.peer) != "" {
			return nil, fmt.Errorf("the root module has no provider %s", dotted(string(r.peer), r.of(r.peer)))
		}
		_, err := p.settingsToAdd(r)
		if block == nil {
			return nil, err
		}
		return []*config.Block{block}, err
	}
	if own := cmp.Or(block, r.module.Block("provider."+r.reference())); own != nil {
		return nil, fmt.Errorf("its provider is configured inside a module, at %s", lineOf(own))
	}
	var peers []*config.Block
	for _, call := range r.module.Callers {
		next, err := r.above(call)
		if err = cmp.Or(err, checkCall(call, r, next)); err != nil {
			return nil, err
		}
		result := p.check(next)
		if result.err != nil {
			return nil, result.err
		}
		for _, block := range result.peers {
			if !slices.Contains(peers, block) {
				peers = append(peers, block)
			}
		}
	}
	return peers, nil
}

func checkCall(call *config.Block, below, above route) error {
	at := fmt.Sprintf("the module block at %s", lineOf(call))
	existing := passedProvider(call, below.reference())
	replacesInherited := existing == "" && below.alias() == "" && above.alias() != ""
	switch {
	case call.Overridden, call.Argument("providers") != nil && (whyNotEditable(call) != "" || objectIn(call.Syntax, "providers") == nil):
		return fmt.Errorf("%s would have to pass Mayfly on, and cannot be edited", at)
	case below.alias() != "" && call.Argument("providers") == nil:
		return fmt.Errorf("%s passes no providers", at)
	case existing != "" && existing != above.reference(),
		replacesInherited && (usesMayfly(call.Callee, aws) || usesMayfly(call.Callee, kubernetes)):
		return fmt.Errorf("%s already gives the module a configuration of Mayfly other than %s", at, above.reference())
	}
	return nil
}

// usesMayfly reports whether a module, or one that it calls, reaches a peer's side through Mayfly's default configuration.
func usesMayfly(module *config.Module, side peer) bool {
	return slices.ContainsFunc(module.Blocks, func(block *config.Block) bool {
		if block.Callee != nil {
			return cmp.Or(passedProvider(block, providerName), providerName) == providerName && usesMayfly(block.Callee, side)
		}
		service, isOurs := strings.CutPrefix(block.Type, providerName+"_")
		isOnSide := strings.HasPrefix(service, "kubernetes_") == (side == kubernetes) && !matchesAny("file decode encode", service)
		return isOurs && isOnSide && cmp.Or(argumentText(block, "provider"), providerName) == providerName
	})
}

// need records a route that has been checked, and those above it.
func (p *providers) need(r route) {
	if p.isNeeded[r] {
		return
	}
	p.isNeeded[r] = true
	p.needed = append(p.needed, r)
	for _, call := range r.module.Callers {
		next, _ := r.above(call) // It has been checked.
		p.need(next)
	}
}
