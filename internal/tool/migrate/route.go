package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-mayfly/internal/tool/config"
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
	// only is set if it stands for one peer alone. That is for a provider block inside a
	// module, and for reading what the other peer's settings are made from, such as an EKS token.
	only peer
}

func (a aliases) of(p peer) string {
	if p == aws {
		return a.aws
	}
	return a.kubernetes
}

func (a aliases) alias() string {
	switch {
	case a.only != "":
		return strings.TrimPrefix(a.of(a.only)+"_"+string(a.only)+"_only", "_")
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
// It leads up through each call of the module, and ends wherever the peer is configured.
type route struct {
	module *config.Module
	aliases
	peer peer
}

func (r route) peerReference() string {
	return dotted(string(r.peer), r.of(r.peer))
}

// end is a place where a route stops. theirs is the peer's provider block, or nil if the environment configures the peer.
type end struct {
	route
	unit   *config.Unit
	theirs *config.Block
}

// provider returns the provider block that a reference such as aws.west names at the end, or nil.
func (e end) provider(reference string) *config.Block {
	if e.unit != nil {
		if at := slices.IndexFunc(e.unit.Blocks, func(b *config.Block) bool { return b.Address() == "provider."+reference }); at >= 0 {
			return e.unit.Blocks[at]
		}
	}
	block := e.module.Block("provider." + reference)
	if block == nil || block.File.Generator != nil {
		return nil
	}
	// In a child module, a block with no settings only declares that the provider is passed in.
	isSetting := func(s setting) bool { return s.name != "alias" }
	if block.Syntax != nil && !slices.ContainsFunc(settingsIn(block.Syntax.Body), isSetting) && !e.module.IsRoot() {
		return nil
	}
	return block
}

// ends returns those in the route's own module, and whether the route also goes on to the module's callers.
func (r route) ends() (ends []end, goesOn bool) {
	own := end{route: r}
	if own.theirs = own.provider(r.peerReference()); !r.module.IsRoot() && own.theirs != nil {
		return []end{own}, false
	}
	for _, root := range r.module.TopOf {
		e := end{route: r, unit: root.Unit}
		e.theirs = e.provider(r.peerReference())
		ends = append(ends, e)
	}
	return ends, own.theirs == nil
}

// above returns the route in the module that makes a call. What the call does not pass is inherited.
func (r route) above(call *config.Block) (next route, ok bool) {
	next, ok = route{module: call.Module, peer: r.peer, aliases: aliases{only: r.only}}, true
	for side, alias := range map[peer]*string{aws: &next.aws, kubernetes: &next.kubernetes} {
		if r.only == "" || r.only == side {
			var isPlain bool
			*alias, isPlain = aliasIn(cmp.Or(call.PassedProvider(dotted(string(side), r.of(side))), string(side)), side)
			ok = ok && isPlain
		}
	}
	return next, ok
}

func aliasIn(reference string, of peer) (alias string, ok bool) {
	name, alias, _ := strings.Cut(strings.Trim(reference, `"`), ".")
	return alias, name == string(of) && (alias == "" || hclsyntax.ValidIdentifier(alias))
}

// routes follows each route once.
type routes struct {
	config   *config.Config
	followed map[route]followed
	// storeAliases has the aliases of hashicorp/aws that each module's own blocks use.
	storeAliases map[*config.Module][]string
}

type followed struct {
	ends      []end
	obstacles []obstacle
}

func newRoutes(configuration *config.Config) *routes {
	return &routes{config: configuration, followed: map[route]followed{}, storeAliases: map[*config.Module][]string{}}
}

func (p *routes) follow(r route) followed {
	result, known := p.followed[r]
	if known {
		return result
	}
	ends, goesOn := r.ends()
	result = followed{ends, checkRequirements(r, goesOn)}
	for _, e := range ends {
		result.obstacles = append(result.obstacles, e.check()...)
	}
	if own := r.module.Block("provider." + r.reference()); len(ends) == 0 && own != nil {
		result.obstacles = append(result.obstacles, obstacle{"the module has a configuration of Mayfly of its own", byHand, own.Place()})
	}
	isFollowed := map[route]bool{}
	for _, call := range r.module.Callers {
		if next, ok := r.above(call); goesOn && (!ok || !canPass(call, r, next)) {
			result.obstacles = append(result.obstacles, obstacle{
				"a module block cannot be made to pass Mayfly on as it does " + string(r.peer), byHand, call.Place(),
			})
		} else if goesOn && !isFollowed[next] {
			isFollowed[next] = true
			result.ends, result.obstacles = append(result.ends, p.follow(next).ends...), append(result.obstacles, p.follow(next).obstacles...)
		}
	}
	p.followed[r] = result
	return result
}

func canPass(call *config.Block, below, above route) bool {
	if existing := call.PassedProvider(below.reference()); existing != "" {
		return existing == above.reference()
	}
	if !call.Has("providers") && below.alias() == "" {
		return !call.Overridden // The module inherits it.
	}
	replacesInherited := below.alias() == "" && above.alias() != "" && (usesMayfly(call.Callee, aws) || usesMayfly(call.Callee, kubernetes))
	return !replacesInherited && whyNotEditable(call) == "" && (!call.Has("providers") || objectIn(call.Syntax, "providers") != nil)
}

func isMayflys(block *config.Block) bool {
	return strings.HasPrefix(block.Type, providerName+"_")
}

// usesMayfly reports whether a module, or one that it calls, reaches a peer's side through Mayfly's default configuration.
func usesMayfly(module *config.Module, side peer) bool {
	return slices.ContainsFunc(module.Blocks, func(block *config.Block) bool {
		if block.Callee != nil {
			return cmp.Or(block.PassedProvider(providerName), providerName) == providerName && usesMayfly(block.Callee, side)
		}
		service, isOurs := strings.CutPrefix(block.Type, providerName+"_")
		isOnSide := strings.HasPrefix(service, "kubernetes_") == (side == kubernetes) && !matchesAny(service, "file", "decode", "encode")
		return isOurs && isOnSide && cmp.Or(argumentText(block, "provider"), providerName) == providerName
	})
}
