package secrets

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

const (
	// draftStage labels a version that is not current yet. Every writer uses
	// this one label, which a put takes from whichever version has it, so killed
	// runs cannot use up a secret's 20. A version that loses it can still be made current.
	draftStage = "MAYFLY_PENDING"
	// Each lost race costs one of the secret's 100 versions a day.
	maxRaces = 12
)

// The reasons for which a write starts again.
var (
	errOvertaken = errors.New("another version has become current")
	errRotating  = errors.New("a rotation is under way")
)

// sharedWrite is one compare-and-swap of a JSON secret. Secrets Manager has no
// conditional put, but it moves a label only from the version that holds it. So
// the new value is put under draftStage, and AWSCURRENT is then moved to it
// from the version that was read. If that fails, the write starts again.
type sharedWrite struct {
	client    *Client
	secretARN string
	queue     *editQueue
	edits     []*pendingEdit

	overtaken []string // versions that were read as current, and turned out not to be
	staged    string   // the latest version that this write put
}

func (w *sharedWrite) run(ctx context.Context) (string, error) {
	for range maxRaces {
		versionID, err := w.try(ctx)
		switch {
		case errors.Is(err, errRotating):
			if err := w.client.AwaitRotation(ctx, w.secretARN); err != nil {
				// The edits that arrived during the wait would only repeat it.
				w.edits = append(w.edits, w.queue.take()...)
				return "", err
			}
		case !errors.Is(err, errOvertaken):
			if err == nil && w.staged != "" {
				w.client.unstage(ctx, w.secretARN, w.staged)
			}
			return versionID, err
		}
	}
	return "", &fault.Error{
		Cause: "Other writers kept changing the secret first, so nothing was written.",
		Fix:   "Run again once they have finished.",
	}
}

func (w *sharedWrite) try(ctx context.Context) (string, error) {
	c := w.client
	secret, err := call.Until(ctx, call.Lag, func() (Description, error) {
		return c.DescribeSecret(ctx, w.secretARN)
	}, func(secret Description, err error) bool {
		return call.Found(secret, err) && (err != nil || !slices.Contains(w.overtaken, secret.CurrentID))
	})
	if err != nil {
		return "", w.unsettled(err)
	}
	if w.staged != "" && (w.staged == secret.CurrentID || w.staged == secret.PreviousID) {
		// An earlier attempt succeeded but its reply was lost, so AWS refused the retry.
		c.writes.wroteSecret(secret.ARN, w.staged)
		return w.staged, nil
	}
	if w.staged != "" && slices.Contains(w.overtaken, secret.CurrentID) {
		return "", w.unsettled(c.Fail(ctx, stored.StillLagging()))
	}
	// No earlier attempt has landed, so its refusals rested on a value that is no longer current.
	for _, e := range w.edits {
		e.refusal, e.unfit = nil, nil
	}
	if err := c.CheckWritable(ctx, secret); err != nil {
		return "", err
	}
	current, err := c.readDocument(ctx, secret)
	if err != nil {
		return "", w.unsettled(err)
	}

	next := w.applyEdits(secret.CurrentID, current)
	if next.text() == current.text() {
		err = w.confirm(ctx, secret.CurrentID)
	} else if err = w.swap(ctx, secret, next); err == nil {
		c.writes.sawSecret(secret.ARN, secret.CurrentID, secret.Labelled...)
		c.writes.wroteSecret(secret.ARN, w.staged)
		return w.staged, nil
	}
	if errors.Is(err, errOvertaken) {
		w.overtaken = append(w.overtaken, secret.CurrentID)
	}
	return secret.CurrentID, err
}

// applyEdits also takes in the edits that have arrived since the write began.
func (w *sharedWrite) applyEdits(versionID string, current document) document {
	w.edits = append(w.edits, w.queue.take()...)
	for _, e := range w.edits {
		var changes map[string]*string
		if changes, e.refusal = e.edit(Members{versionID, maps.Clone(current.values)}); e.refusal == nil && len(changes) > 0 {
			current, e.unfit = current.with(changes)
		}
	}
	return current
}

// confirm checks that a version is current without a read, which may lag. It
// asks for AWSCURRENT to go where it already is, which changes nothing, and
// which AWS refuses if another version has the label.
func (w *sharedWrite) confirm(ctx context.Context, versionID string) error {
	// A version that is still read as current after the wait for its successor is taken to be.
	if versionID == "" || slices.Contains(w.overtaken, versionID) {
		return nil
	}
	err := w.client.moveLabel(ctx, w.secretARN, currentStage, "", versionID)
	// A refusal names the version that has the label. After any other failure, the read has to do.
	if fault.HasCode(err, labelElsewhere) && !strings.Contains(fault.From(err).Cause, versionID) {
		return errOvertaken
	}
	return nil
}

// swap makes next the current value, provided that the secret's current version still is.
func (w *sharedWrite) swap(ctx context.Context, secret Description, next document) error {
	if rotating, err := w.client.isRotating(ctx, secret); rotating || err != nil {
		return cmp.Or(err, errRotating)
	}
	base, text := secret.CurrentID, next.text()
	ctx = redact.With(ctx, append(slices.Collect(maps.Values(next.values)), text)...)
	out, err := w.client.put(ctx, w.secretARN, stored.Value{Bytes: []byte(text)}, draftStage)
	switch {
	case err != nil && base == "":
		return err
	case err != nil:
		// Even if the version was put, nothing makes it current.
		return fault.Settled(err)
	}

	w.staged = *out.VersionId
	if base == "" {
		// A first version gets AWSCURRENT unasked, so the put itself was the swap.
		if slices.Contains(out.VersionStages, currentStage) {
			return nil
		}
		return errOvertaken
	}
	// A rotation may have started while the value was read and put.
	if now, _ := w.client.describeSecret(ctx, w.secretARN); now.PendingID != secret.PendingID && now.mayBeRotating() {
		return errRotating
	}
	_, err = call.Until(ctx, call.Lag, func() (struct{}, error) {
		return struct{}{}, w.client.moveLabel(ctx, w.secretARN, currentStage, base, w.staged)
	}, call.Found)
	switch {
	case err == nil:
		return nil
	case fault.HasCode(err, labelElsewhere):
		return errOvertaken
	}
	if secret, _ := w.client.describeSecret(ctx, w.secretARN); secret.CurrentID == w.staged {
		return nil
	}
	return err
}

// unsettled is for a failure to learn what became of a refused swap, which may
// have been the repeat of one that landed.
func (w *sharedWrite) unsettled(err error) error {
	if w.staged == "" {
		return err
	}
	return fault.Unconfirmed(err)
}
