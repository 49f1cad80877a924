package migrate

import (
	"errors"
	"maps"
	"slices"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/migrate/edit"
)

// step is one run's work.
type step struct {
	config *config.Config
	// instances has what all the states hold of each block.
	instances  map[*config.Block][]*instance
	candidates []*candidate
	byBlock    map[*config.Block]*candidate
	// imports has the import blocks by the block that each names.
	imports map[*config.Block][]*config.Block
	routes  *routes
	// claimed has the addresses that the step adds.
	claimed map[moduleAddress]bool
	// former has the type and name of each address that a moved or removed block gives up, which nothing may have again.
	former map[string]bool

	// These remember answers that many candidates ask for.
	rows       map[string]kinds.Rows
	exclusions map[releaseIn][]config.Place
	writers    map[*config.Module]map[string]bool
	sensitive  map[*config.Ref]bool

	// These start afresh with each attempt at the edits.
	editor     *edit.Editor
	providers  *providers
	counters   map[moduleAddress]*counter
	newSecrets bool
}

func newStep(configuration *config.Config) *step {
	return &step{
		config: configuration, routes: newRoutes(configuration),
		instances: map[*config.Block][]*instance{}, byBlock: map[*config.Block]*candidate{}, imports: map[*config.Block][]*config.Block{},
		claimed: map[moduleAddress]bool{}, rows: map[string]kinds.Rows{}, exclusions: map[releaseIn][]config.Place{},
		writers: map[*config.Module]map[string]bool{}, former: formerAddresses(configuration),
	}
}

// candidate is a block that holds a secret.
type candidate struct {
	*config.Block
	step      *step
	instances []*instance
	// rewrite is nil if there is none for the block's type, or if its file cannot be edited.
	rewrite rewrite

	// obstacles are what keeps the block as it is.
	obstacles []obstacle
	// needs are the other candidates that have to move with it.
	needs []need

	// to is the address of the block that takes its place, and route leads to that block's provider.
	to    string
	route route
	// redirects are the edits to its uses.
	redirects []redirect
	// flow has every reference that will read an ephemeral value because of the move.
	flow []*config.Ref
	// diverted are the references on the way that will read something else, which is no secret.
	diverted map[*config.Ref]bool
	// passesOn are the uses that will read what the block is given, in place of its own attribute.
	passesOn []*config.Ref
	// unknownAtPlan says that the flow's value is unknown in the plan of the move.
	unknownAtPlan bool
	// updates are the blocks that the plan of the move may show a change to.
	updates []*config.Block
	// preconditions take the place of the arguments that are dropped for being null.
	preconditions []string
	// remark follows the report's line about the move.
	remark string
}

// obstacle is a reason to leave a block alone. The report lists the blocks under each pair of why and wayOut.
type obstacle struct {
	why, wayOut string
	place       config.Place
}

// need says why a candidate stays if another does.
type need struct {
	other *candidate
	why   string
}

func (c *candidate) moves() bool {
	return len(c.obstacles) == 0
}

// leave records an obstacle at a line of the candidate itself.
func (c *candidate) leave(line int, why, wayOut string) {
	place := c.Place()
	place.Line = line
	c.leaveAt(place, why, wayOut)
}

func (c *candidate) leaveAt(place config.Place, why, wayOut string) {
	c.obstacles = append(c.obstacles, obstacle{why, wayOut, config.Place{Path: place.Path, Line: place.Line}})
}

// decide finds the candidates and all their obstacles.
func (s *step) decide() {
	s.findCandidates()
	rewritable := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool { return c.rewrite == nil })
	for _, c := range rewritable {
		if slices.ContainsFunc(c.instances, (*instance).isBeingReplaced) {
			c.leave(c.Line, "a state shows that the block is about to be replaced", "apply, and run migrate again")
		}
		c.rewrite.check()
	}
	s.checkProviderCycles(rewritable)
	for _, c := range rewritable {
		c.planUses()
	}
	for _, c := range rewritable {
		if narrower, ok := c.rewrite.(interface{ divert() map[*config.Ref]bool }); ok {
			c.diverted = narrower.divert()
		}
	}
	for _, c := range rewritable {
		c.checkFlow()
	}
	s.checkDeferrals(rewritable)
	s.settle()
}

func (s *step) findCandidates() {
	for _, module := range s.config.Modules {
		for _, block := range module.Blocks {
			if block.Kind == config.Import {
				s.imports[block.Target("to")] = append(s.imports[block.Target("to")], block)
			}
			if scoped := block.ScopedData(); scoped != nil && rewriteFor(kindOf(scoped)) != nil {
				c := &candidate{Block: scoped, step: s}
				c.leave(c.Line, "the data source is inside a check block", "move it out of that block, and run migrate again")
				s.candidates = append(s.candidates, c)
			}
			if block.Kind != config.Resource && block.Kind != config.Data || module.Block(block.Address()) != block {
				continue
			}
			if c := (&candidate{Block: block, step: s, instances: s.instances[block]}); c.identify() {
				s.candidates, s.byBlock[block] = append(s.candidates, c), c
			}
		}
	}
}

// identify reports whether the block holds a secret. If so, it has a rewrite or an obstacle afterwards.
func (c *candidate) identify() bool {
	create := rewriteFor(kindOf(c.Block))
	if create == nil {
		return c.leaveIfSecret()
	}
	if c.rewrite = create(c); c.rewrite == nil {
		return false
	}
	// Even a move that writes nothing can show an update, so a rewrite has to rule that out.
	if c.Kind == config.Resource {
		c.updates = []*config.Block{c.Block}
	}
	if why := whyNotEditable(c.Block); why != "" {
		place := c.Place()
		if place.Call != nil {
			place = *place.Call
		}
		c.leaveAt(place, "the block is "+why, wayOutOfFile(c.Block))
		c.rewrite = nil
	}
	return true
}

// settle leaves each candidate that needs one which is left.
func (s *step) settle() {
	type edge struct {
		needer *candidate
		why    string
	}
	neededBy := map[*candidate][]edge{}
	var left []*candidate
	for _, c := range s.candidates {
		for _, n := range c.needs {
			neededBy[n.other] = append(neededBy[n.other], edge{c, n.why})
		}
		if !c.moves() {
			left = append(left, c)
		}
	}
	isOnlyHeldBy := map[*candidate]*candidate{}
	for ; len(left) > 0; left = left[1:] {
		for _, e := range neededBy[left[0]] {
			if isOnlyHeldBy[left[0]] == e.needer {
				continue // Two blocks must not each send the reader to the other.
			} else if e.needer.moves() {
				left, isOnlyHeldBy[e.needer] = append(left, e.needer), left[0]
			}
			e.needer.leaveAt(left[0].Place(), e.why, "clear that block's obstacles, which are in this list too")
		}
	}
}

// rewrite edits each candidate that moves. It leaves more of them if a linked file would otherwise differ between its modules.
func (s *step) rewrite() ([]edit.Change, error) {
	claimed := s.claimed
	for {
		s.claimed, s.editor, s.counters = maps.Clone(claimed), edit.New(), map[moduleAddress]*counter{}
		s.providers, s.newSecrets = newProviders(s.routes, s.editor), false
		moving := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool { return !c.moves() })
		// Uses go first, so that text which a rewrite copies has them redirected already.
		for _, stage := range []func(*candidate){(*candidate).redirectUses, func(c *candidate) { c.rewrite.edit() }} {
			for _, c := range moving {
				s.editor.Author = c.Block
				stage(c)
			}
		}
		s.finishCounters()
		s.markCarriers(moving)
		s.editor.Author = nil
		s.providers.write()
		changes, atOdds, err := s.editor.Changes()
		if err != nil || len(atOdds) == 0 {
			return changes, err
		}
		before := len(moving)
		for _, c := range moving {
			if file := atOdds[c.Block]; file != nil {
				before--
				c.leaveAt(config.Place{Path: file.Path, Line: 1},
					"the move changes a linked file, and cannot change it alike in every folder that has the link",
					"clear the obstacles in the other folders, or give this folder a copy of the file in place of the link")
			}
		}
		if before == len(moving) {
			return nil, errors.New("a linked file would differ between its folders, so no file was changed. This is a bug: please report it")
		}
		s.settle()
	}
}
