package parameters

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"

	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// writeLog is what one configured provider has written. It holds names and version numbers, and never a value.
type writeLog struct {
	mu         sync.Mutex
	parameters map[parameterKey]parameterHistory
}

// parameterKey has no account, because a put's reply does not give one.
type parameterKey struct {
	region string
	name   string // less any leading slash, as in an ARN
}

// parameterHistory is the latest that this process did to a parameter. A
// re-created parameter starts again at version 1, so it takes times to order
// two versions. They are by AWS's clock, rounded down to a second.
type parameterHistory struct {
	roleARN string
	version int64 // 0 after a delete
	at      time.Time
	deleted time.Time // zero if this process has never deleted it
}

// stamp is which version of a parameter a read found. It is zero for none.
type stamp struct {
	version  int64
	modified time.Time
}

// outdates reports whether a read seems to have missed the latest write or delete.
func (h parameterHistory) outdates(read stamp) bool {
	switch {
	case read.version == 0:
		return h.version != 0
	case !read.modified.Before(h.at.Add(time.Second)):
		return false
	case read.modified.Before(h.deleted):
		return true
	case read.modified.Before(h.deleted.Add(time.Second)):
		return read.version != h.version
	}
	return read.version < h.version
}

func (c *Client) parameterKey(id string) parameterKey {
	id = strings.TrimSpace(id)
	if parsed, err := arn.Parse(id); err == nil {
		id = strings.TrimPrefix(parsed.Resource, "parameter")
	}
	return parameterKey{c.Region(), strings.TrimPrefix(id, "/")}
}

// wroteParameter records a put, or with version 0 a delete.
func (c *Client) wroteParameter(name string, version int64, reply middleware.Metadata) {
	at, dated := awsmiddleware.GetServerTime(reply)
	if !dated {
		at = time.Now().Truncate(time.Second)
	}
	c.writes.mu.Lock()
	defer c.writes.mu.Unlock()
	if c.writes.parameters == nil {
		c.writes.parameters = map[parameterKey]parameterHistory{}
	}
	key := c.parameterKey(name)
	history := parameterHistory{c.Target.RoleARN, version, at, c.writes.parameters[key].deleted}
	if version == 0 {
		history.deleted = at
	}
	c.writes.parameters[key] = history
}

// writtenUnder returns a zero stamp for each written parameter that a read of the folder covers.
func (c *Client) writtenUnder(folder string, recursive bool) map[string]stamp {
	c.writes.mu.Lock()
	defer c.writes.mu.Unlock()
	written := map[string]stamp{}
	for key := range c.writes.parameters {
		below, under := strings.CutPrefix("/"+key.name, folder)
		if under && key.region == c.Region() && (recursive || !strings.Contains(below, "/")) {
			written["/"+key.name] = stamp{}
		}
	}
	return written
}

// afterParameterWrites repeats a read while it is behind what this process has
// written. read also returns a stamp for each parameter that it looked for, by
// name or ARN. One with a selector matches no write, and so is never behind.
func afterParameterWrites[T any](ctx context.Context, c *Client, read func() (T, map[string]stamp, error)) (T, error) {
	var stamps map[string]stamp
	try := func() (answer T, err error) {
		answer, stamps, err = read()
		return answer, err
	}
	final := func(_ T, err error) bool {
		return (err != nil && !fault.Is(err, fault.NotFound)) || len(c.outdated(stamps)) == 0
	}
	// The wait starts after the first answer, since a long listing could use it all.
	answer, err := try()
	if !final(answer, err) {
		answer, err = call.Until(ctx, call.Lag, try, final)
	}
	if final(answer, err) {
		return answer, err
	}

	for id, history := range c.outdated(stamps) {
		// An ARN or another role may lead to another account's parameter of this name.
		if arn.IsARN(id) || history.roleARN != c.Target.RoleARN {
			continue
		}
		if found := stamps[id]; found.version != 0 && found.modified.Before(history.at) {
			return *new(T), c.Fail(ctx, stored.StillLagging())
		}
		// Someone else has deleted or re-created it since.
		c.writes.mu.Lock()
		delete(c.writes.parameters, c.parameterKey(id))
		c.writes.mu.Unlock()
	}
	return answer, err
}

func (c *Client) outdated(stamps map[string]stamp) map[string]parameterHistory {
	c.writes.mu.Lock()
	defer c.writes.mu.Unlock()
	behind := map[string]parameterHistory{}
	for id, found := range stamps {
		if history, written := c.writes.parameters[c.parameterKey(id)]; written && history.outdates(found) {
			behind[id] = history
		}
	}
	return behind
}
