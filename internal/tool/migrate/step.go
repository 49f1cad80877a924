package migrate

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
)

// step is one run's work.
type step struct {
	config *config.Config
	table  table
	// instances has what all the given states hold of each block.
	instances map[*config.Block][]*instance
	// selfRotating has the ARN of each secret that the states show to have automatic rotation.
	selfRotating map[string]bool

	candidates []*candidate
	byBlock    map[*config.Block]*candidate
	// writers remembers, for each module, a resource in it or below it that writes to each service.
	writers map[*config.Module]map[string]*config.Block
	// importsOf is filled in by imports.
	importsOf map[*config.Block][]*config.Block

	locked lockedVersions
	// exclusions is filled in by excluding.
	exclusions map[string][]config.Place

	editor    *editor
	providers *providers
	// claimed has the addresses that this step adds.
	claimed map[moduleAddress]bool
	// counters has the name of the variable, output or data source that was added to carry each block's counter.
	counters map[*config.Block]string
}

func newStep(configuration *config.Config) *step {
	editor := newEditor()
	return &step{
		config: configuration, table: newTable(), editor: editor, providers: newProviders(configuration, editor),
		instances: map[*config.Block][]*instance{}, selfRotating: map[string]bool{}, byBlock: map[*config.Block]*candidate{},
		writers: map[*config.Module]map[string]*config.Block{}, claimed: map[moduleAddress]bool{}, counters: map[*config.Block]string{},
		exclusions: map[string][]config.Place{},
	}
}

// candidate is a block that holds a secret, and that the table has a move for.
type candidate struct {
	*config.Block
	*move
	instances []*instance

	// obstacles are what keeps the block as it is.
	obstacles []obstacle
	// unfit says that an obstacle lies in the block itself, and not only in where its value goes.
	unfit bool
	// holdsOthersBack says that another block's obstacle refers the reader to this one.
	holdsOthersBack bool
	// flow has every reference that would read an ephemeral value.
	flow []*config.Ref
	// route leads to the provider configuration of the blocks that are written for it.
	route route

	// whyPinned says why a copy cannot track, and is otherwise empty.
	whyPinned string
	// store is the tracking sink that an earlier step wrote for a generated value or a key.
	store *store
	// counter says where the version of a peer's write-only argument comes from.
	counter *counter

	// newName is the name of the block that takes its place, and readerName that of the one that reads its secret.
	newName, readerName string
	// outcome is what the report says was done.
	outcome string
}

// obstacle is a reason to leave a block alone.
type obstacle struct {
	place       config.Place
	why, wayOut string
}

func (c *candidate) free() bool {
	return len(c.obstacles) == 0
}

// addObstacle records an obstacle at a line of the candidate itself.
func (c *candidate) addObstacle(line int, why, wayOut string) {
	place := c.Place()
	place.Line = line
	c.addObstacleAt(place, why, wayOut)
}

func (c *candidate) addObstacleAt(place config.Place, why, wayOut string) {
	isSame := func(o obstacle) bool { return o.why == why && o.place.Path == place.Path && o.place.Line == place.Line }
	// References come in order, so a repeat is among the latest.
	if last := len(c.obstacles) - 1; last < 0 || !isSame(c.obstacles[last]) {
		c.obstacles = append(c.obstacles, obstacle{place, why, wayOut})
	}
}

// needsStore reports whether the value exists only in state, so that it must be stored before its block can change.
func (c *candidate) needsStore() bool {
	return c.Way == kinds.Generate || c.Way == kinds.Key
}

// storing reports whether this step is the first of the two that the candidate takes.
func (c *candidate) storing() bool {
	return c.needsStore() && c.store == nil
}

// decide finds the candidates and their obstacles.
func (s *step) decide() error {
	var err error
	if s.locked, err = readLockFile(s.config.Root.Dir); err != nil {
		return err
	}
	s.findCandidates()
	for _, c := range s.candidates {
		if err := c.findStore(s.instances); err != nil {
			return err
		}
		s.checkBlock(c)
	}
	s.checkProviderCycles()
	for _, c := range s.candidates {
		if c.unfit = !c.free(); !c.unfit {
			s.checkUses(c)
		}
	}
	for _, c := range s.candidates {
		if c.free() && c.Way == kinds.Switch {
			s.findCounter(c)
		}
	}
	// A value can become ephemeral only if the arguments that it goes to switch, and they only if it gets a counter.
	for settled := false; !settled; {
		settled = true
		for _, c := range s.candidates {
			if c.free() {
				s.checkFlow(c)
				c.checkSources()
				settled = settled && c.free()
			}
		}
	}
	return nil
}

func (s *step) findCandidates() {
	for _, module := range s.config.Modules {
		for _, block := range module.Blocks {
			move := s.table.moveOf(kindOf(block))
			if move == nil || module.Block(block.Address()) != block {
				continue
			}
			if c := (&candidate{Block: block, move: move, instances: s.instances[block]}); s.holdsSecret(c) {
				s.candidates = append(s.candidates, c)
				s.byBlock[block] = c
			}
		}
	}
}

func (s *step) holdsSecret(c *candidate) bool {
	inState := slices.ContainsFunc(c.instances, func(i *instance) bool {
		return slices.ContainsFunc(c.secrets, func(path string) bool { return i.holds(path) && !s.table.isPublic(i, path) })
	})
	switch c.Way {
	case kinds.Copy:
		return inState || len(c.secretArguments()) > 0
	case kinds.Switch:
		return len(c.secretArguments()) > 0 && (inState || len(c.instances) == 0)
	case kinds.Split:
		return inState || len(c.secretItems()) > 0
	case kinds.Client:
		return inState || c.Is("generate_secret")
	default:
		return inState || len(c.instances) == 0
	}
}

// secretArguments returns those of the row's secrets that the block sets.
func (c *candidate) secretArguments() []string {
	return slices.DeleteFunc(slices.Clone(c.secrets), func(name string) bool { return c.Argument(name) == nil })
}

// rewrite edits each free candidate. References go first, so that text which is copied has them already.
func (s *step) rewrite() {
	moving := slices.DeleteFunc(slices.Clone(s.candidates), func(c *candidate) bool { return !c.free() })
	for _, c := range moving {
		s.chooseNames(c)
	}
	for _, c := range moving {
		if c.Way != kinds.Switch && !c.storing() {
			s.redirectUses(c)
		}
	}
	s.redirectImports()
	for _, c := range moving {
		switch {
		case c.storing():
			s.addStore(c)
		case c.Way == kinds.Generate:
			s.swapGenerator(c)
		case c.Way == kinds.Key:
			s.moveKey(c)
		case c.Way == kinds.Client:
			s.moveClient(c)
		case c.Way == kinds.Read:
			s.makeEphemeral(c)
		case c.Way == kinds.Switch:
			s.switchArgument(c)
		default:
			s.moveCopy(c)
		}
	}
	s.markCarriers(moving)
	s.providers.write()
}

// moduleAddress is the address of a block within one module.
type moduleAddress struct {
	module  *config.Module
	address string
}

// claimName returns a name, like the wanted one, that is free after each of the given prefixes.
func (s *step) claimName(module *config.Module, wanted string, prefixes ...string) string {
	name := wanted
	isTaken := func(prefix string) bool {
		return module.Block(prefix+"."+name) != nil || s.claimed[moduleAddress{module, prefix + "." + name}]
	}
	for n := 2; slices.ContainsFunc(prefixes, isTaken); n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	for _, prefix := range prefixes {
		s.claimed[moduleAddress{module, prefix + "." + name}] = true
	}
	return name
}

func (s *step) chooseNames(c *candidate) {
	switch {
	case c.Way == kinds.Switch:
	case c.storing():
		c.newName = s.claimName(c.Module, storeName(c), secretType, storeType)
	case c.Way == kinds.Read, c.Way == kinds.Generate:
		c.newName = s.claimName(c.Module, c.Name, "ephemeral."+c.To)
	default:
		c.newName = s.claimName(c.Module, c.Name, c.To)
	}
	switch {
	case c.store != nil:
		c.readerName = s.claimName(c.Module, c.store.Name, "ephemeral."+readerType)
	case c.Way == kinds.Client:
		c.readerName = s.claimName(c.Module, c.Name, "ephemeral."+c.To)
	}
}

// newAddress is that of the block that takes the candidate's place.
func (c *candidate) newAddress() string {
	if c.Way == kinds.Read || c.Way == kinds.Generate {
		return "ephemeral." + c.To + "." + c.newName
	}
	return c.To + "." + c.newName
}

// kindOf names a block as the table does.
func kindOf(block *config.Block) string {
	switch block.Kind {
	case config.Resource, config.Data, config.Ephemeral:
		return strings.TrimSuffix(block.Address(), "."+block.Name)
	default:
		return string(block.Kind)
	}
}
