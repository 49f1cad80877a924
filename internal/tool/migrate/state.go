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
	"terraform-provider-mayfly/internal/tool/statefile"
)

// instance is a resource instance in one of the states. It holds secrets: never format it.
type instance struct {
	*statefile.Object
}

func (i *instance) attribute(name string) json.RawMessage {
	var all map[string]json.RawMessage
	_ = json.Unmarshal(i.Content, &all) // Anything else has no attributes.
	return all[name]
}

func (i *instance) holds(name string) bool {
	return !slices.Contains([]string{"", "null", `""`}, string(i.attribute(name)))
}

func (i *instance) isBeingReplaced() bool {
	return i.Stored.Tainted || i.Deposed != ""
}

// readStates takes the states that are named or that the CLI pulls, and otherwise the local ones. There may be none.
func (s *step) readStates(o options, stdin io.Reader) error {
	for _, path := range o.states {
		if err := s.readState(path, stdin, s.config.Roots...); err != nil {
			return err
		}
	}
	for _, root := range s.config.Roots {
		if o.runsIn(root) {
			if err := s.pullStates(o, root); err != nil {
				return err
			}
		} else if len(o.states) == 0 {
			for _, path := range localStates(root) {
				if err := s.readState(path, nil, root); err != nil {
					return err
				}
			}
		}
	}
	if o.cli.Program != "" && !slices.ContainsFunc(s.config.Roots, o.runsIn) {
		return errors.New("-cli names a program that runs none of these folders: terragrunt is for units, and terraform or tofu for the others")
	}
	return nil
}

func (s *step) readState(path string, stdin io.Reader, roots ...*config.Root) error {
	document, err := statefile.ReadStored(path, stdin)
	if err != nil {
		return fmt.Errorf("%s: %w", statefile.Describe(path), err)
	}
	fits := false
	for _, root := range roots {
		fits = s.addState(root, document) || fits
	}
	if !fits {
		return fmt.Errorf("%s: it seems to belong to another configuration, since this one does not declare most of its resources. "+
			"If it is the right state, apply first", statefile.Describe(path))
	}
	return nil
}

func (s *step) pullStates(o options, root *config.Root) error {
	ctx, stop := untilInterrupted()
	defer stop()
	states, err := o.cli.States(ctx, root.Dir)
	for _, workspace := range slices.Sorted(maps.Keys(states)) {
		document, err := statefile.Parse(states[workspace])
		if err != nil {
			return fmt.Errorf("%s: the state of the workspace %s: %w", root.Dir, workspace, err)
		}
		s.addState(root, document)
	}
	return err
}

func localStates(root *config.Root) []string {
	if root.Unit != nil || slices.ContainsFunc(root.Module.Blocks, keepsStateElsewhere) {
		return nil
	}
	paths := []string{filepath.Join(root.Dir, "terraform.tfstate")}
	workspaces, _ := os.ReadDir(filepath.Join(root.Dir, "terraform.tfstate.d")) // Most roots have none.
	for _, workspace := range workspaces {
		paths = append(paths, filepath.Join(root.Dir, "terraform.tfstate.d", workspace.Name(), "terraform.tfstate"))
	}
	// A workspace that was never applied has no file, or an empty one, which the CLIs also read as no state.
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Size() == 0
	})
}

func keepsStateElsewhere(block *config.Block) bool {
	if backend := block.Nested("backend"); backend != nil && block.Kind == config.Settings {
		return !slices.Equal(backend.Labels, []string{"local"}) || len(backend.Body.Attributes) > 0
	}
	return block.Kind == config.Settings && (block.Has("backend") || block.Has("cloud"))
}

// addState takes a state's instances, unless the root does not declare most of them.
// A resource that migrate can move counts for neither side, since the state may be from before its move.
func (s *step) addState(root *config.Root, document *statefile.Document) (fits bool) {
	found := map[*config.Block][]*instance{}
	declared, undeclared := 0, 0
	for _, object := range document.Objects {
		if object.Stored == nil {
			continue
		}
		block, foreignCall := root.Module.Find(object.Address)
		if block != nil || foreignCall != nil {
			found[block] = append(found[block], &instance{object})
			declared++
		} else if !strings.HasPrefix(object.Kind, "data.") && rewriteFor(object.Kind) == nil {
			undeclared++
		}
	}
	if undeclared > 0 && undeclared >= declared {
		return false
	}
	for block, instances := range found {
		s.instances[block] = append(s.instances[block], instances...)
	}
	return true
}
