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
	// draftStage labels a version that is not current yet. A secret holds only 20 labels, so all writers share
	// this one, and killed runs cannot pile them up. A draft that loses it to another put can still be made current.
	draftStage = "MAYFLY_PENDING"
	// maxRaces limits the tries. Each one adds a version, and AWS allows a secret only 100 in a day.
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

	overtaken []string // versions that a read gave as current, though another writer had already replaced them
	staged    string   // the latest version that this write put
}

func (w *sharedWrite) run(ctx context.Context) (string, error) {
	for range maxRaces {
		versionID, err := w.try(ctx)
		switch {
		case errors.Is(err, errRotating):
			if err := w.client.AwaitRotation(ctx, w.secretARN); err != nil {
				// Edits that arrived during the wait fail too, since they would only wait for the same rotation.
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
	// An earlier try may have refused an edit because of a value that has since changed, so each edit is judged again.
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

// confirm checks that a version is still current, when there is nothing to write. A read could be
// out of date, so it asks AWS to move AWSCURRENT to that version. If the label is there
// already, nothing changes. If another version has it, AWS refuses.
func (w *sharedWrite) confirm(ctx context.Context, versionID string) error {
	// If this check has failed before, and reads have shown no newer version since, the reads are believed.
	if versionID == "" || slices.Contains(w.overtaken, versionID) {
		return nil
	}
	err := w.client.moveLabel(ctx, w.secretARN, currentStage, "", versionID)
	// AWS's refusal names the version that has the label. Any other failure proves nothing, so the read is believed.
	if fault.HasCode(err, labelElsewhere) && !strings.Contains(fault.From(err).Cause, versionID) {
		return errOvertaken
	}
	return nil
}

// swap makes next the current value, unless another version has become current since the secret was described.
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
		// The put may have landed, but only as a draft, so the secret's value has not changed.
		return fault.Settled(err)
	}

	w.staged = *out.VersionId
	if base == "" {
		// AWS makes a secret's first version current at once, so no label has to move.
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

// unsettled marks an error as "the write may have landed" once a draft has been put. AWS refuses the
// retry of a swap whose reply was lost, so only a later read can tell whether the draft became current.
func (w *sharedWrite) unsettled(err error) error {
	if w.staged == "" {
		return err
	}
	return fault.Unconfirmed(err)
}
