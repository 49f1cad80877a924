package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/homedir"
	"terraform-provider-mayfly/internal/secretmap"
)

// File is mayfly_file.
func File() ephemeral.EphemeralResource {
	return &source[fileModel]{name: "file", schema: fileSchema, open: openFile}
}

type fileModel struct {
	common
	missable
	Path          string       `tfsdk:"path"`
	Content       types.String `tfsdk:"content"`
	ContentBase64 types.String `tfsdk:"content_base64"`
}

func fileSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads a local file of up to 8 MiB. Unlike `file()` and `templatefile()`, it leaves no hash in a saved plan. To fill in a template, pass its `content` to `templatestring()`.",
		Attributes: withMissable(attributes{
			"path":           required("Path of the file, relative to where Terraform runs. A leading `~/` is the home folder."),
			"content":        secret("The file's text, if it is UTF-8, or UTF-16 with a byte order mark. For any other file, such as a binary one or one saved in Latin-1, this is null."),
			"content_base64": secret("The file's exact bytes, in base64. Use this for a binary file."),
		}),
	}
}

func openFile(ctx context.Context, o *opening, m *fileModel) error {
	ctx = call.ForLabel(ctx, "read file", m.Path)
	content, err := readInTime(ctx, homedir.Expand(m.Path), o.Policy())
	if found, err := m.found(err); !found {
		return err
	}
	m.Content, m.ContentBase64 = o.text(ctx, "content", secretmap.FromUTF16(content)), exact(content)
	return nil
}

// readInTime gives up on a pipe that nothing writes to, or a mount that hangs.
func readInTime(ctx context.Context, name string, policy call.Policy) ([]byte, error) {
	ctx, timeout, cancel := policy.Bound(ctx)
	defer cancel()
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = readBounded(name)
		done <- err
	}()

	select {
	case <-ctx.Done():
		stalled := &fault.Error{Cause: "The read has not finished.", Fix: "If the path is a pipe, check that something writes to it and closes it."}
		return nil, call.Fail(ctx, "", fault.Ended(ctx, timeout, stalled))
	case err := <-done:
		if err == nil {
			return content, nil
		}
		failure := &fault.Error{Cause: "Reading failed: " + err.Error() + ".", Fix: "Check the path, which is relative to where Terraform runs, and the file's size and permissions."}
		if errors.Is(err, fs.ErrNotExist) {
			failure.Kind = fault.NotFound
		}
		return nil, call.Fail(ctx, "", failure)
	}
}

func readBounded(name string) ([]byte, error) {
	file, err := os.Open(name) //nolint:gosec // Reading the user's file is the purpose.
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, secretmap.MaxSize+1))
	if len(content) > secretmap.MaxSize {
		err = secretmap.ErrTooLarge
	}
	return content, errors.Join(err, file.Close())
}
