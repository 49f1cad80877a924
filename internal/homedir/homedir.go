// Package homedir expands "~" in paths, as a shell would have.
package homedir

import (
	"os"
	"strings"
)

// Expand replaces a leading "~/" with the user's home folder.
func Expand(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return home + path[1:]
	}
	return path
}
