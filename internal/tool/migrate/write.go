package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// writeAll changes every file or none. It writes each beside its target first, and renames them only once all are there.
func writeAll(changes []change) error {
	var staged []string
	defer func() {
		for _, path := range staged {
			_ = os.Remove(path) // It has been renamed, unless something failed.
		}
	}()
	for _, c := range changes {
		path, err := c.stage()
		if path != "" {
			staged = append(staged, path)
		}
		if err != nil {
			return writeError(c.path, err)
		}
	}
	for i, c := range changes {
		if err := os.Rename(staged[i], c.path); err != nil {
			if failed := restore(changes[:i]); failed != nil {
				return fmt.Errorf("cannot write %s, nor undo the other files: restore them from version control: %w",
					c.path, errors.Join(err, failed))
			}
			return writeError(c.path, err)
		}
	}
	return nil
}

func writeError(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // Without the name of the temporary file.
	}
	return fmt.Errorf("cannot write %s, so no file was changed: %w", path, err)
}

func (c change) stage() (string, error) {
	mode, err := c.mode()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(c.path), ".mayfly-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(c.after)
	return file.Name(), errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}

// mode returns the permissions for the new content, if the file may be replaced.
func (c change) mode() (fs.FileMode, error) {
	info, err := os.Lstat(c.path)
	switch {
	case c.before == nil && errors.Is(err, fs.ErrNotExist):
		return 0o644, nil
	case err != nil:
		return 0, err
	case info.Mode().Perm()&0o200 == 0:
		return 0, errors.New("it is read-only")
	}
	// A rename needs no right to the file itself, so ask for that here.
	file, err := os.OpenFile(c.path, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	var now bytes.Buffer
	_, err = now.ReadFrom(file)
	if err = errors.Join(err, file.Close()); err == nil && (c.before == nil || !bytes.Equal(now.Bytes(), c.before)) {
		err = errors.New("it changed while migrate ran")
	}
	return info.Mode().Perm(), err
}

func restore(changes []change) error {
	var err error
	for _, c := range changes {
		if c.before == nil {
			err = errors.Join(err, os.Remove(c.path))
		} else {
			err = errors.Join(err, os.WriteFile(c.path, c.before, 0o600)) // It exists, and keeps its permissions.
		}
	}
	return err
}
