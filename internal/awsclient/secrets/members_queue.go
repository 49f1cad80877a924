package secrets

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/fault"
)

// gathering is how long a write waits for others to join it. Terraform starts
// resources together, and AWS keeps only 100 versions of a secret in a day.
const gathering = 50 * time.Millisecond

// Edit returns the members to set, with nil for one to remove.
type Edit func(current Members) (changes map[string]*string, err error)

// EditMembers changes some members of a JSON secret, and loses none that
// another writer changes meanwhile. It returns the version that holds the result.
//
// edit is called again after each lost race, perhaps on another goroutine, but never after
// EditMembers has returned. Callers with one identity share a write where they
// can, and each edit sees the changes of those before it. If edit fails, its
// error is returned as it is, and only the others' changes are written.
//
// One timeout covers all of it: the queue, any rotation that is under way, and the calls.
func (c *Client) EditMembers(ctx context.Context, secretARN string, edit Edit) (versionID string, err error) {
	ctx, timeout, cancel := c.Bound(ctx)
	defer cancel()
	own, inDoubt := c.enqueue(ctx, secretARN, edit, timeout), false
	// An edit that is meant to outlast an interrupt may have joined a write that was not.
	for own.interrupted && ctx.Err() == nil {
		inDoubt = inDoubt || fault.MayHaveLanded(own.failure)
		own = c.enqueue(ctx, secretARN, edit, timeout)
	}

	switch {
	case inDoubt && own.failure != nil:
		return "", c.Fail(ctx, fault.Unconfirmed(own.failure))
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

// enqueue returns once a write has carried the edit, or ctx has ended before one took it.
func (c *Client) enqueue(ctx context.Context, secretARN string, edit Edit, timeout time.Duration) *pendingEdit {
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
			own.failure = fault.Ended(ctx, timeout, &fault.Error{
				Cause: "Another write to the same secret has not finished.", Fix: "Apply again, or raise `timeout`.",
			})
			return own
		}
	}
	<-own.done
	return own
}

// writeFor makes one write, for first and for every edit that joins it.
func (c *Client) writeFor(ctx context.Context, secretARN string, first *pendingEdit, queue *editQueue) {
	time.Sleep(gathering)
	write := &sharedWrite{client: c, secretARN: secretARN, queue: queue, edits: append([]*pendingEdit{first}, queue.take()...)}
	versionID, err := write.run(ctx)
	for _, e := range write.edits {
		e.versionID, e.failure = versionID, err
		e.interrupted = err != nil && errors.Is(ctx.Err(), context.Canceled)
		close(e.done)
	}
}

// pendingEdit is one call of EditMembers. Its results may be read once done is closed.
type pendingEdit struct {
	edit Edit
	done chan struct{}

	versionID   string
	refusal     error        // from edit itself
	unfit       *fault.Error // why the secret cannot hold its changes
	failure     error        // of the whole write
	interrupted bool         // whether that failure came of an interrupt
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
