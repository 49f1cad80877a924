package audit

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// writeGitHub prints a workflow command for each finding, which GitHub Actions shows beside the line.
func (r *report) writeGitHub(out io.Writer) error {
	// With these escaped, text from a state can neither end a command nor start another.
	inMessage := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	buffered := bufio.NewWriter(out) // Flush returns the first error.
	for _, f := range r.open() {
		where := ""
		if line := f.line(); line.Path != "" {
			where = fmt.Sprintf("file=%s,line=%d,", inProperty.Replace(fromWorkingDirectory(line.Path)), line.Line)
		}
		_, _ = fmt.Fprintf(buffered, "::error %stitle=Mayfly audit (%s)::%s\n", where, f.reason, inMessage.Replace(r.sentence(f)))
	}
	for _, file := range r.unread {
		_, _ = fmt.Fprintf(buffered, "::error title=Mayfly audit::%s could not be read.\n", inMessage.Replace(file))
	}
	for _, text := range r.summary() {
		_, _ = fmt.Fprintln(buffered, text)
	}
	return buffered.Flush()
}

// fromWorkingDirectory writes a path as a code host wants it, given that the audit runs at the repository's root.
func fromWorkingDirectory(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}
