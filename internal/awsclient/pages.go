package awsclient

import (
	"context"

	"terraform-provider-mayfly/internal/fault"
)

// MaxEntries is the most that one bulk read or listing returns.
const MaxEntries = 10_000

// Pages may be empty, so the entry limit alone would not end a listing.
const maxPages = 2 * MaxEntries

// EachPage follows next tokens to the end, past empty pages. read returns the
// next token, and how many entries have been kept so far.
//
// The SDK's paginators take the client as an interface, which makes the linker
// keep every operation of the service: about 3 MB for IAM alone.
func (c *Client) EachPage(ctx context.Context, read func(token *string) (next *string, entries int, err error)) error {
	var token *string
	for range maxPages {
		next, entries, err := read(token)
		switch {
		case err != nil:
			return err
		case entries > MaxEntries:
			return c.Fail(ctx, TooManyEntries())
		case next == nil || *next == "":
			return nil
		case token != nil && *next == *token:
			return c.Fail(ctx, fault.Malformed())
		}
		token = next
	}
	return c.Fail(ctx, TooManyEntries())
}

// TooManyEntries is the refusal of a read past MaxEntries.
func TooManyEntries() *fault.Error {
	return &fault.Error{
		Cause: "One block reads at most 10,000 entries.",
		Fix:   "Narrow the selection, or split it over several blocks.",
	}
}
