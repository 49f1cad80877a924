// Package verify runs Terraform, OpenTofu or Terragrunt for migrate: to read
// each workspace's state, and to see that a rewrite deletes nothing. It never
// applies, and never changes which workspace is selected.
package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// CLI is the program to run in a root.
type CLI struct {
	// Program is a name on the PATH, or a path.
	Program string
	// PlanArguments go to each plan, with {workspace} replaced by the workspace's name.
	PlanArguments []string
}

// States returns the state of each workspace that has one, by the workspace's
// name. It runs init, and leaves the lock file as it was.
func (c CLI) States(ctx context.Context, root string) (_ map[string][]byte, err error) {
	restore, err := saveLockFile(root)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, restore()) }()

	workspaces, err := c.initialise(ctx, root)
	if err != nil {
		return nil, err
	}
	states := map[string][]byte{}
	for _, workspace := range workspaces {
		state, err := c.pull(ctx, root, workspace)
		if err != nil {
			return nil, err
		}
		if state != nil {
			states[workspace] = state
		}
	}
	return states, nil
}

// Check plans each workspace of each root. It fails if a plan does, or would
// delete or replace anything, and then leaves every lock file as it was.
func (c CLI) Check(ctx context.Context, roots []string) (err error) {
	for _, root := range roots {
		restore, unreadable := saveLockFile(root)
		if unreadable != nil {
			return unreadable
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, restore())
			}
		}()
		if err := c.checkRoot(ctx, root); err != nil {
			return err
		}
	}
	return nil
}

func (c CLI) checkRoot(ctx context.Context, root string) error {
	workspaces, err := c.initialise(ctx, root)
	if err != nil {
		return err
	}
	// The default workspace cannot be deleted, so it is listed even where nobody uses it or has variables for it.
	if i := slices.Index(workspaces, "default"); i >= 0 && len(workspaces) > 1 {
		state, err := c.pull(ctx, root, "default")
		if err != nil {
			return err
		}
		if state == nil {
			workspaces = slices.Delete(workspaces, i, i+1)
		}
	}
	for _, workspace := range workspaces {
		if err := c.plan(ctx, root, workspace); err != nil {
			return err
		}
	}
	return nil
}

// workspaceList matches the list, in which one name has a star, among what Terragrunt's hooks print.
var workspaceList = regexp.MustCompile(`(?m)(^  \S+\r?\n)*^\* \S+\r?\n(^  \S+\r?\n)*`)

// initialise runs init, and returns the root's workspaces.
func (c CLI) initialise(ctx context.Context, root string) ([]string, error) {
	if _, err := c.run(ctx, root, "", "init", "-input=false"); err != nil {
		return nil, err
	}
	output, err := c.run(ctx, root, "", "workspace", "list")
	if err != nil && strings.Contains(err.Error(), "workspaces not supported") {
		return []string{"default"}, nil // As with the http backend.
	}
	if err != nil {
		return nil, err
	}
	list := workspaceList.Find(output)
	if list == nil {
		return nil, fmt.Errorf("%s: %s listed no selected workspace: -cli takes terraform, tofu or terragrunt", root, c.Program)
	}
	return strings.Fields(strings.Replace(string(list), "* ", "", 1)), nil
}

// pull returns a workspace's state, or nil if it holds nothing.
func (c CLI) pull(ctx context.Context, root, workspace string) ([]byte, error) {
	output, err := c.run(ctx, root, workspace, "state", "pull")
	if err != nil {
		return nil, err
	}
	// Terragrunt's hooks print before and after the state, so try each line that opens an object.
	for rest := output; len(rest) > 0; _, rest, _ = bytes.Cut(rest, []byte("\n")) {
		var state struct {
			Resources []struct{}
			Outputs   map[string]struct{}
		}
		decoder := json.NewDecoder(bytes.NewReader(rest))
		if rest[0] == '{' && decoder.Decode(&state) == nil && len(state.Resources)+len(state.Outputs) > 0 {
			return rest[:decoder.InputOffset()], nil
		}
	}
	return nil, nil
}

// saveLockFile returns a function that puts the root's lock file back as it is now.
func saveLockFile(root string) (restore func() error, err error) {
	path := filepath.Join(root, ".terraform.lock.hcl")
	target, _ := os.Readlink(path)   // Roots may share one file by links, which init replaces with files.
	before, err := os.ReadFile(path) //nolint:gosec // The user's own configuration.
	absent := errors.Is(err, fs.ErrNotExist)
	if err != nil && !absent {
		return nil, err
	}
	return func() error {
		now, err := os.ReadFile(path) //nolint:gosec // The same file.
		switch nowTarget, _ := os.Readlink(path); {
		case nowTarget != target:
			return errors.Join(os.Remove(path), os.Symlink(target, path))
		case errors.Is(err, fs.ErrNotExist) == absent && bytes.Equal(now, before):
			return nil
		case absent:
			return os.Remove(path)
		}
		return os.WriteFile(path, before, 0o644) //nolint:gosec // It holds no secret.
	}, nil
}
