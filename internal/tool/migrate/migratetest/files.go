// Package migratetest makes configurations for migrate's tests and its benchmark.
package migratetest

import (
	"os"
	"path/filepath"
)

// Files are the texts of a configuration, by path.
type Files map[string]string

// Write puts the files in a folder.
func (f Files) Write(dir string) error {
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
