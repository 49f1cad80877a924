package migrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/tool/config"
	"terraform-provider-mayfly/internal/tool/kinds"
	"terraform-provider-mayfly/internal/tool/statefile"
)

// instance is a resource instance in one of the given states. It holds secrets: never format it.
type instance struct {
	*statefile.Object
	state      string
	attributes map[string]json.RawMessage
}

// value returns an attribute, or one key of it if the path has a dot.
func (i *instance) value(path string) json.RawMessage {
	name, key, nested := strings.Cut(path, ".")
	if nested {
		return members(i.value(name))[key]
	}
	return i.all()[name]
}

func (i *instance) all() map[string]json.RawMessage {
	if i.attributes == nil {
		i.attributes = members(i.Content)
	}
	return i.attributes
}

func members(object json.RawMessage) (all map[string]json.RawMessage) {
	_ = json.Unmarshal(object, &all) // Anything else has no members.
	return all
}

func (i *instance) text(path string) (text string) {
	_ = json.Unmarshal(i.value(path), &text) // Anything else has no text.
	return text
}

func (i *instance) holds(path string) bool {
	return !slices.Contains([]string{"", "null", `""`, "{}", "[]"}, string(i.value(path)))
}

// holdsText reports whether an attribute is a string, a map or a list of strings, and not empty.
func (i *instance) holdsText(name string) bool {
	var list []string
	return i.text(name) != "" || len(i.keys(name)) > 0 || json.Unmarshal(i.value(name), &list) == nil && len(list) > 0
}

func (i *instance) keys(attribute string) []string {
	return slices.Sorted(maps.Keys(members(i.value(attribute))))
}

// slot is the same for the instances of two blocks that are repeated alike.
type slot struct{ state, module, key string }

func (i *instance) slot() slot {
	return slot{i.state, i.Stored.Module, i.Stored.Key}
}

func (s *step) readStates(paths []string, stdin io.Reader) error {
	if len(paths) == 0 {
		var err error
		if paths, err = localStates(s.config.Root); err != nil {
			return err
		}
	}
	for _, path := range paths {
		document, err := statefile.ReadStored(path, stdin)
		if err == nil {
			err = s.addState(statefile.Describe(path), document)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", statefile.Describe(path), err)
		}
	}
	if len(s.instances) == 0 {
		return errors.New("no given state holds any resource of this configuration: apply first, or give the right state with -state")
	}
	return nil
}

const howToGiveStates = `save "terraform state pull" for each workspace, and give each file with -state`

func localStates(root *config.Module) ([]string, error) {
	for _, block := range root.Blocks {
		if block.Kind == config.Settings && usesBackend(block) {
			return nil, fmt.Errorf("%s:%d: the state is in a backend: %s", block.File.Path, block.Line, howToGiveStates)
		}
	}
	paths := []string{filepath.Join(root.Dir, "terraform.tfstate")}
	workspaces, err := os.ReadDir(filepath.Join(root.Dir, "terraform.tfstate.d"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, workspace := range workspaces {
		if !workspace.Type().IsRegular() {
			paths = append(paths, filepath.Join(root.Dir, "terraform.tfstate.d", workspace.Name(), "terraform.tfstate"))
		}
	}
	// A workspace that was never applied has no file, or an empty one, which the CLIs also read as no state.
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0
	})
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no local state: apply first, or %s", root.Dir, howToGiveStates)
	}
	return paths, nil
}

func usesBackend(settings *config.Block) bool {
	if backend := nested(settings.Syntax, "backend"); backend != nil {
		return !slices.Equal(backend.Labels, []string{"local"}) || len(backend.Body.Attributes) > 0
	}
	return has(settings, "backend") || has(settings, "cloud")
}

// addState refuses a state that the configuration does not describe.
//
// A person may have taken an ordinary block out just before this run, so a few
// undeclared resources pass. One that a step would have moved never does.
func (s *step) addState(name string, document *statefile.Document) error {
	var undeclared []*instance
	var behind *instance
	declared := 0
	for _, object := range document.Objects {
		if object.Stored == nil {
			continue
		}
		i := &instance{Object: object, state: name}
		block := s.config.Find(object.Address)
		if s.lags(i, block) && behind == nil {
			behind = i
		}
		switch isData := strings.HasPrefix(i.Kind, "data."); {
		case block != nil:
			s.instances[block] = append(s.instances[block], i)
			declared++
		case !isData && !s.hasSuccessor(i):
			undeclared = append(undeclared, i)
		}
		if i.Kind == "aws_secretsmanager_secret_rotation" {
			s.selfRotating[i.text("id")], s.selfRotating[i.text("secret_id")] = true, true
		}
	}
	switch {
	case len(undeclared) > 0 && len(undeclared) >= declared:
		return fmt.Errorf("it seems to belong to another configuration: this one does not declare %s, and %d of its resources in all. "+
			"If it is the right state, apply first", undeclared[0].name(), len(undeclared))
	case behind != nil:
		return lagError(behind)
	}
	return nil
}

// name is the instance's address without keys, which can be secret.
func (i *instance) name() string {
	return config.WithoutKeys(i.Address)
}

func lagError(i *instance) error {
	return fmt.Errorf("it lags the configuration, at %s. Apply in that workspace, and run migrate again with the new state", i.name())
}

// lags reports whether the instance shows that the last change to its block has not been applied.
func (s *step) lags(i *instance, block *config.Block) bool {
	move := s.table.moveOf(i.Kind)
	switch {
	case move == nil:
		return block == nil && strings.HasPrefix(i.Kind, "mayfly_")
	case move.Way == kinds.Read:
		return block == nil && s.hasSuccessor(i)
	case move.Way == kinds.Switch:
		pin := move.secrets[0] + move.Pin
		return block != nil && block.Argument(pin) != nil && block.Argument(move.secrets[0]) == nil && i.holds(move.secrets[0]) && !i.holds(pin)
	}
	return block == nil
}

// hasSuccessor reports whether the configuration has the block that a step would have put in the instance's place.
func (s *step) hasSuccessor(i *instance) bool {
	move := s.table.moveOf(i.Kind)
	if move == nil {
		return false
	}
	address := move.To + "." + i.Stored.Name
	if move.Way == kinds.Read || move.Way == kinds.Generate {
		address = "ephemeral." + address
	}
	return s.config.Find(strings.TrimPrefix(i.Stored.Module+"."+address, ".")) != nil
}
