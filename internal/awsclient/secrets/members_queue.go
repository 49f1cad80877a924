package secrets

import (
	"context"
	"slices"
	"sync"
	"time"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
)

// gathering is how long a write waits for others to join it. Terraform starts
// resources together, and AWS keeps only 100 versions of a secret in a day.
const gathering = 50 * time.Millisecond

// EditMembers changes some members of a JSON secret, and loses none that
// another writer changes meanwhile. It returns the version that holds the result.
//
// edit returns the members to set, with nil for one to remove. It is called
// again after each lost race, perhaps on another goroutine, but never after
// EditMembers has returned. Callers with one identity share a write where they
// can, and each edit sees the changes of those before it. If edit fails, its
// error is returned as it is, and only the others' changes are written.
func (c *Client) EditMembers(ctx context.Context, secretARN string, edit func(current Members) (changes map[string]*string, err error)) (versionID string, err error) {
	queue, own := c.writes.queue(queueKey{c.Target, secretARN}), &pendingEdit{edit: edit, done: make(chan struct{})}
	queue.add(own)
	select {
	case <-own.done:
	case queue.turn <- struct{}{}:
		// A write ends every edit that it takes before it gives up its turn.
		if queue.remove(own) {
			c.writeFor(ctx, secretARN, own, queue)
		}
		<-queue.turn
	case <-ctx.Done():
		if queue.remove(own) {
			return "", c.Fail(ctx, fault.Ended(ctx, 0, nil))
		}
	}
	<-own.done

	switch {
	case own.refusal != nil:
		return "", own.refusal
	case own.unfit != nil:
		return "", c.Fail(ctx, own.unfit)
	case own.failure != nil:
		// The write may have been made under another caller's task.
		return "", c.Fail(ctx, fault.From(own.failure))
	}
	return own.versionID, nil
}

// writeFor makes one write, for first and for every edit that joins it.
func (c *Client) writeFor(ctx context.Context, secretARN string, first *pendingEdit, queue *editQueue) {
	time.Sleep(gathering)
	write := &sharedWrite{client: c, secretARN: secretARN, queue: queue, edits: append([]*pendingEdit{first}, queue.take()...)}
	versionID, err := write.run(ctx)
	for _, e := range write.edits {
		e.versionID, e.failure = versionID, err
		close(e.done)
	}
}

// pendingEdit is one call of EditMembers. Its results may be read once done is closed.
type pendingEdit struct {
	edit func(Members) (map[string]*string, error)
	done chan struct{}

	versionID string
	refusal   error        // from edit itself
	unfit     *fault.Error // why the secret cannot hold its changes
	failure   error        // of the whole write
}

type queueKey struct {
	awsclient.Target
	secretARN string
}

// editQueue holds the edits of one secret that no write has taken yet.
type editQueue struct {
	turn chan struct{} // full while a write is under way

	mu      sync.Mutex
	waiting []*pendingEdit
}

func (l *writeLog) queue(key queueKey) *editQueue {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues == nil {
		l.queues = map[queueKey]*editQueue{}
	}
	if l.queues[key] == nil {
		l.queues[key] = &editQueue{turn: make(chan struct{}, 1)}
	}
	return l.queues[key]
}

func (q *editQueue) add(e *pendingEdit) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, e)
}

// remove returns false if a write has taken the edit.
func (q *editQueue) remove(e *pendingEdit) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.Index(q.waiting, e)
	if at >= 0 {
		q.waiting = slices.Delete(q.waiting, at, at+1)
	}
	return at >= 0
}

func (q *editQueue) take() []*pendingEdit {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := q.waiting
	q.waiting = nil
	return taken
}
