package secrets

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// A rotation function copies the current value to a version labelled AWSPENDING,
// changes the copy, and later makes it current. Whatever is written in between is lost.

// AwaitRotation returns once no rotation of the secret is under way. If one
// still is at the deadline, it fails with the command that removes the label.
func (c *Client) AwaitRotation(ctx context.Context, secretID string) error {
	ctx, timeout, cancel := c.Bound(ctx)
	defer cancel()
	var lastRotating Description
	rotating, err := call.Until(ctx, timeout, func() (bool, error) {
		secret, err := call.Until(ctx, call.Lag, func() (Description, error) { return c.DescribeSecret(ctx, secretID) }, call.Found)
		if err != nil {
			return false, err
		}
		rotating, err := c.isRotating(ctx, secret)
		if rotating {
			lastRotating = secret
		}
		return rotating, err
	}, func(rotating bool, _ error) bool { return !rotating })

	switch timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded); {
	case !rotating && err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return c.Fail(ctx, fault.Ended(ctx, timeout, nil))
	case rotating, timedOut && lastRotating.ARN != "":
		return c.Fail(ctx, stillRotating(lastRotating, timeout))
	}
	return err
}

// mayBeRotating needs no further call. A finished rotation can leave its label
// on the current version, and a later write or a roll-back makes that the previous one.
func (d Description) mayBeRotating() bool {
	return d.PendingID != "" && d.PendingID != d.CurrentID && d.PendingID != d.PreviousID
}

// isRotating tells a rotation from a label that was left on a version older than
// the current one. If the dates cannot be had, it takes the label for a rotation.
func (c *Client) isRotating(ctx context.Context, secret Description) (bool, error) {
	if !secret.mayBeRotating() {
		return false, nil
	}
	pending, current, err := c.rotationDates(ctx, secret)
	if fault.Is(err, fault.Denied) || fault.Is(err, fault.NotFound) {
		return true, nil
	}
	return err == nil && (pending.IsZero() || !pending.Before(current)), err
}

// rotationDates works with the right either to list versions or to read them.
func (c *Client) rotationDates(ctx context.Context, secret Description) (pending, current time.Time, err error) {
	versions, _, err := c.listStages(ctx, secret.ARN)
	if !fault.Is(err, fault.Denied) {
		return versions[rotationStage].Made, versions[currentStage].Made, err
	}
	pendingVersion, err := c.getSecret(ctx, secret.ARN, secret.PendingID, "")
	if err != nil {
		return pending, current, err
	}
	currentVersion, err := c.getSecret(ctx, secret.ARN, "", currentStage)
	return pendingVersion.Created, currentVersion.Created, err
}

func stillRotating(secret Description, timeout time.Duration) *fault.Error {
	return &fault.Error{
		Cause: fmt.Sprintf("A rotation is under way, and would undo this write: "+
			"version %s still has the label %s at the timeout of %s. Nothing was written.",
			secret.PendingID, rotationStage, timeout),
		Fix: fmt.Sprintf("Apply again when the rotation has finished. If it has failed for good, remove the label first:\n\n"+
			"  aws secretsmanager update-secret-version-stage --region %s --secret-id %s --version-stage %s "+
			"--remove-from-version-id %s",
			awsclient.RegionOf(secret.ARN), secret.ARN, rotationStage, secret.PendingID),
	}
}
