// Package files changes a set of files together: all of them, or none.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// original is a file as it was before the change.
type original struct {
	path    string
	exists  bool
	mode    fs.FileMode
	content []byte
}

// Write gives each path its content, and makes the file if it is new. A path
// must not be a link. If a file cannot be written or ctx ends, every file is
// left as it was. After a success, undo puts them back and removes the new ones.
func Write(ctx context.Context, changes map[string][]byte) (undo func() error, err error) {
	var originals []original
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		file, err := read(path)
		if err != nil {
			return nil, fmt.Errorf("cannot write %s, so no file was changed: %w", path, cause(err))
		}
		originals = append(originals, file)
	}
	for i, file := range originals {
		written := originals[:i+1]
		if err = file.replace(changes[file.path]); err != nil {
			written, err = originals[:i], fmt.Errorf("cannot write %s: %w", file.path, cause(err))
		} else if ctx.Err() != nil {
			err = errors.New("interrupted")
		} else {
			continue
		}
		if failed := restore(written); failed != nil {
			return nil, errors.Join(err, failed)
		}
		return nil, fmt.Errorf("%w, so no file was changed", err)
	}
	return func() error { return restore(originals) }, nil
}

// read returns a file as it is now, or says why it may not be replaced.
func read(path string) (original, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return original{path: path, mode: 0o644}, nil
	case err != nil:
		return original{}, err
	case !info.Mode().IsRegular():
		return original{}, errors.New("it is not a regular file")
	case info.Mode().Perm()&0o200 == 0:
		return original{}, errors.New("it is read-only")
	}
	// A rename needs no right to the file that it replaces, so ask for that right here.
	file, err := os.OpenFile(path, os.O_RDWR, 0) //nolint:gosec // The user's own configuration.
	if err != nil {
		return original{}, err
	}
	content, err := io.ReadAll(file)
	return original{path: path, exists: true, mode: info.Mode().Perm(), content: content}, errors.Join(err, file.Close())
}

// replace renames a finished file over the path, so that it is never seen half written.
func (o original) replace(content []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(o.path), ".mayfly-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }() // It is still there only after a failure.
	_, err = temporary.Write(content)
	if err := errors.Join(err, temporary.Chmod(o.mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), o.path)
}

func restore(originals []original) error {
	var failures []error
	for _, file := range originals {
		var err error
		if file.exists {
			err = file.replace(file.content)
		} else if err = os.Remove(file.path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot put %s back, so restore it from version control: %w", file.path, cause(err)))
		}
	}
	return errors.Join(failures...)
}

// cause drops the operation and the path, which may be that of a temporary file.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
