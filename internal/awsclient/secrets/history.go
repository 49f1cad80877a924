package secrets

import (
	"maps"
	"slices"
	"sync"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
)

// writeLog is what one configured provider has written. AWS's reads can lag
// its writes, and the log lets a read tell an answer that is out of date. It
// holds names and version IDs, and never a value.
type writeLog struct {
	mu      sync.Mutex
	secrets map[string]secretHistory // by ARN
	queues  map[queueKey]*editQueue
}

// secretHistory is what this process knows of the order of a secret's versions.
// Its slices are only ever replaced, so a copy is safe to read.
type secretHistory struct {
	written string   // the version that this process last made current, or ""
	earlier []string // versions known to have existed before that write
	later   []string // other versions known to have been current since
}

// accepts reports whether the version is known to be no older than the write.
func (h secretHistory) accepts(versionID string) bool {
	return h.written == "" || h.written == versionID || slices.Contains(h.later, versionID)
}

// shownBy reports whether a secret's labels were read after the write.
func (h secretHistory) shownBy(currentID, previousID string) bool {
	// A rotation or a roll-back since the write leaves it as AWSPREVIOUS.
	if h.accepts(currentID) || previousID == h.written {
		return true
	}
	// After several, the current version is one that had not been seen before.
	return currentID != "" && len(h.earlier) > 0 && !slices.Contains(h.earlier, currentID)
}

// lagsIn judges labels that the wait for the write has not changed. They are
// out of date if they are those of before it, and nothing has shown it replaced.
func (h secretHistory) lagsIn(currentID, previousID string) bool {
	return !h.shownBy(currentID, previousID) && len(h.later) == 0 && (currentID == "" || slices.Contains(h.earlier, currentID))
}

func (l *writeLog) secret(secretARN string) secretHistory {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.secrets[secretARN]
}

func (l *writeLog) updateSecret(secretARN string, update func(*secretHistory)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.secrets == nil {
		l.secrets = map[string]secretHistory{}
	}
	history := l.secrets[secretARN]
	update(&history)
	l.secrets[secretARN] = history
}

// wroteSecret records that this process has made a version current.
func (l *writeLog) wroteSecret(secretARN, versionID string) {
	l.updateSecret(secretARN, func(h *secretHistory) {
		*h = secretHistory{written: versionID, earlier: union(h.earlier, append([]string{h.written}, h.later...)...)}
	})
}

// sawSecret records a reading that was not out of date.
func (l *writeLog) sawSecret(secretARN, currentID string, labelled ...string) {
	l.updateSecret(secretARN, func(h *secretHistory) {
		if h.written == "" {
			h.earlier = union(h.earlier, labelled...)
		} else if currentID != h.written {
			h.later = union(h.later, currentID)
		}
	})
}

func union(ids []string, more ...string) []string {
	all := slices.DeleteFunc(slices.Concat(ids, more), func(id string) bool { return id == "" })
	slices.Sort(all)
	return slices.Compact(all)
}

// writtenSecrets lists the ARNs of the secrets written in the client's region.
func (c *Client) writtenSecrets() []string {
	c.writes.mu.Lock()
	defer c.writes.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.writes.secrets)), func(secretARN string) bool {
		return c.writes.secrets[secretARN].written == "" || awsclient.RegionOf(secretARN) != c.Region()
	})
}

// lacksWrittenSecret reports whether err is "not found" for a secret that this process wrote.
func (c *Client) lacksWrittenSecret(secretID string, err error) bool {
	return fault.Is(err, fault.NotFound) && slices.ContainsFunc(c.writtenSecrets(), func(secretARN string) bool {
		return slices.Contains(IDs(secretARN), secretID)
	})
}
