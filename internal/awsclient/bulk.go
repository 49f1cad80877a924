package awsclient

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/fault"
)

// MaxEntries is the most that one bulk read returns.
const MaxEntries = 10_000

const (
	concurrentBatches = 10
	// Pages may be empty, so the entry limit alone would not end a listing.
	maxPages = 2 * MaxEntries
)

// Bulk is the outcome of a bulk read, by key. Each key asked for or found is
// in exactly one of the maps.
type Bulk struct {
	Values map[string]SecretValue
	Failed map[string]*fault.Error
}

// NewBulk returns an empty outcome.
func NewBulk() Bulk {
	return Bulk{Values: map[string]SecretValue{}, Failed: map[string]*fault.Error{}}
}

// Add takes in another outcome, which wins for the keys that it has.
func (b Bulk) Add(other Bulk) {
	for key, value := range other.Values {
		b.Values[key] = value
		delete(b.Failed, key)
	}
	maps.Copy(b.Failed, other.Failed)
}

// Missing lists the keys that were not found.
func (b Bulk) Missing() []string {
	var keys []string
	for key, failure := range b.Failed {
		if failure.Kind == fault.NotFound {
			keys = append(keys, key)
		}
	}
	return keys
}

// Failure lists every key that failed, grouped by cause, or is nil.
func (b Bulk) Failure(allowMissing bool) *fault.Error {
	keysByDetail := map[string][]string{}
	failed := 0
	for key, failure := range b.Failed {
		if failure.Kind != fault.NotFound || !allowMissing {
			detail := failure.Cause + " " + failure.Fix
			keysByDetail[detail] = append(keysByDetail[detail], fmt.Sprintf("%q", key))
			failed++
		}
	}
	if failed == 0 {
		return nil
	}
	var groups []string
	for detail, keys := range keysByDetail {
		slices.Sort(keys)
		groups = append(groups, strings.Join(keys, ", ")+": "+detail)
	}
	slices.Sort(groups)
	return &fault.Error{Cause: fmt.Sprintf("%d of %d failed, so none is returned.\n\n%s",
		failed, len(b.Failed)+len(b.Values), strings.Join(groups, "\n\n"))}
}

// inBatches reads the distinct keys, size at a time.
func inBatches(ctx context.Context, keys []string, size int, read func(context.Context, []string) (Bulk, error)) (Bulk, error) {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	// A reply gives another account's object under its bare name too, so names
	// and ARNs never share a batch.
	names, arns := slices.DeleteFunc(slices.Clone(keys), arn.IsARN), slices.DeleteFunc(keys, func(key string) bool { return !arn.IsARN(key) })
	batches := slices.AppendSeq(slices.Collect(slices.Chunk(names, size)), slices.Chunk(arns, size))

	all := NewBulk()
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentBatches)
	for _, batch := range batches {
		group.Go(func() error {
			part, err := read(ctx, batch)
			mu.Lock()
			defer mu.Unlock()
			all.Add(part)
			return err
		})
	}
	return all, group.Wait()
}

// eachPage follows next tokens to the end, past empty pages. read returns the
// next token, and how many entries have been kept so far.
func (c *Client) eachPage(ctx context.Context, read func(token *string) (next *string, entries int, err error)) error {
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
