package stored

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
)

const (
	concurrentBatches = 10
	// One refusal fails the whole read. This many are enough to show why.
	maxRefusals = 20
	// An error lists this many keys for each cause.
	maxKeysListed = 20
)

// Bulk is the outcome of a bulk read, by key. Each key asked for or found is
// in exactly one of the maps, unless the read stopped early.
type Bulk struct {
	Values  map[string]Value
	Failed  map[string]*fault.Error
	untried map[string]bool
}

// NewBulk returns an empty outcome.
func NewBulk() Bulk {
	return Bulk{Values: map[string]Value{}, Failed: map[string]*fault.Error{}, untried: map[string]bool{}}
}

// Add takes in another outcome, which wins for the keys that it has.
func (b Bulk) Add(other Bulk) {
	for key, value := range other.Values {
		b.Values[key] = value
		delete(b.Failed, key)
	}
	maps.Copy(b.Failed, other.Failed)
	maps.Copy(b.untried, other.untried)
}

// DropDeleted forgets the keys whose secrets are gone or scheduled for deletion.
// It keeps those that exist but have no value.
func (b Bulk) DropDeleted() {
	maps.DeleteFunc(b.Failed, func(_ string, failure *fault.Error) bool {
		return failure.Kind == fault.PendingDeletion || (failure.Kind == fault.NotFound && !awsclient.LacksVersion(failure))
	})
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

// Failure lists the keys that failed, grouped by cause, or is nil.
func (b Bulk) Failure(allowMissing bool) *fault.Error {
	// AWS's message names the object, so it cannot be what the keys are grouped by.
	type cause struct{ code, fix string }
	keysByCause := map[cause][]string{}
	failed := 0
	for _, key := range slices.Sorted(maps.Keys(b.Failed)) {
		if failure := b.Failed[key]; failure.Kind != fault.NotFound || !allowMissing {
			why := cause{failure.Code, failure.Fix}
			keysByCause[why] = append(keysByCause[why], key)
			failed++
		}
	}
	if failed == 0 {
		return nil
	}
	var groups []string
	for _, keys := range keysByCause {
		first := b.Failed[keys[0]]
		groups = append(groups, listKeys(keys)+": "+first.Cause+" "+first.Fix)
	}
	slices.Sort(groups)
	summary := fmt.Sprintf("%d of %d failed, so none is returned.", failed, len(b.Failed)+len(b.Values)+len(b.untried))
	if len(b.untried) > 0 {
		summary += fmt.Sprintf(" After so many failures, %d were not tried.", len(b.untried))
	}
	return &fault.Error{Cause: summary + "\n\n" + strings.Join(groups, "\n\n")}
}

func listKeys(keys []string) string {
	var quoted []string
	for _, key := range keys[:min(len(keys), maxKeysListed)] {
		quoted = append(quoted, strconv.Quote(key))
	}
	if more := len(keys) - len(quoted); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), more)
	}
	return strings.Join(quoted, ", ")
}

// Refusals counts the failures of one bulk read that no setting can excuse.
type Refusals struct{ count atomic.Int64 }

// Record adds a key's failure to its batch.
func (r *Refusals) Record(batch Bulk, key string, failure *fault.Error) {
	batch.Failed[key] = failure
	if failure.Kind != fault.NotFound && failure.Kind != fault.PendingDeletion {
		r.count.Add(1)
	}
}

// Skip reports whether the read should stop, and if so marks the keys as not tried.
func (r *Refusals) Skip(batch Bulk, keys ...string) bool {
	if r.count.Load() < maxRefusals {
		return false
	}
	for _, key := range keys {
		batch.untried[key] = true
	}
	return true
}

// InBatches reads the distinct keys, size at a time.
func InBatches(ctx context.Context, keys []string, size int, read func(context.Context, []string, *Refusals) (Bulk, error)) (Bulk, error) {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	// A reply gives another account's object under its bare name too, so names
	// and ARNs never share a batch.
	names := slices.DeleteFunc(slices.Clone(keys), arn.IsARN)
	arns := slices.DeleteFunc(keys, func(key string) bool { return !arn.IsARN(key) })
	batches := slices.AppendSeq(slices.Collect(slices.Chunk(names, size)), slices.Chunk(arns, size))

	all := NewBulk()
	var (
		mu      sync.Mutex
		refused Refusals
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentBatches)
	for _, batch := range batches {
		group.Go(func() (err error) {
			part := NewBulk()
			if !refused.Skip(part, batch...) {
				part, err = read(ctx, batch, &refused)
			}
			mu.Lock()
			defer mu.Unlock()
			all.Add(part)
			return err
		})
	}
	return all, group.Wait()
}
