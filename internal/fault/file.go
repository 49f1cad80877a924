package fault

import (
	"errors"
	"fmt"
	"io/fs"

	"terraform-provider-mayfly/internal/redact"
)

// Unreadable describes a file that an argument names and that cannot be read.
// err is the operating system's, whose own text would quote the path.
func Unreadable(argument, path string, err error) *Error {
	reason := "it is not a readable file"
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		reason = failed.Err.Error()
	}
	failure := &Error{
		Cause: fmt.Sprintf("The file of `%s` cannot be read: %s: %s.", argument, redact.Label(path), reason),
		Fix:   "Check the path, which is relative to where Terraform runs.",
	}
	if redact.IsDocument(path) {
		failure.Fix = "`" + argument + "` must be a file's path, not its content."
	}
	return failure
}
