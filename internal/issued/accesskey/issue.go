package accesskey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// issue makes a key and stores it. The newest of the resource's keys that still
// exists may be in use, so it stays, and becomes the previous key.
func (c *change) issue(ctx context.Context) error {
	if err := c.makeRoom(ctx); err != nil {
		return err
	}
	made, secret, err := c.user.create(ctx, c.keys)
	if err != nil {
		return err
	}
	// The secret now exists only here, so an interrupt should not stop it being stored.
	ctx, c.key = call.Uninterrupted(ctx), credential{made.id, secret}
	if err := c.write(ctx, c.key); err != nil {
		if err := c.afterFailedWrite(ctx, made, err); err != nil {
			return err
		}
	}
	if c.keys.has(c.state.ID.ValueString()) {
		c.state.PreviousID = c.state.ID
	}
	c.state.setCurrent(made)
	return nil
}

func (c *change) makeRoom(ctx context.Context) error {
	hasRoom := func(keys keyList) bool {
		return len(keys) < maxKeys || (keys.has(c.state.ID.ValueString()) && keys.has(c.state.PreviousID.ValueString()))
	}
	if !hasRoom(c.keys) {
		// The list may still show a key that has just been deleted.
		keys, err := c.user.list(ctx, hasRoom)
		if err != nil {
			return err
		}
		if c.keys = keys; !hasRoom(keys) {
			return c.user.client.Fail(ctx, &fault.Error{
				Cause: "The user already has two access keys, which is the most that AWS allows, and this resource will not delete one that it cannot prove is its own. " +
					"A run that was cut short can leave such a key. Nothing was changed.",
				Fix: c.user.howToDelete("Delete one that nothing uses, then apply again:", c.others()),
			})
		}
	}
	if len(c.keys) < maxKeys {
		return nil
	}
	return c.deletePrevious(ctx)
}

// afterFailedWrite returns nil if the new key turns out to be stored. It deletes
// the key only if a read shows that it is not, and no write can still arrive.
func (c *change) afterFailedWrite(ctx context.Context, made key, writeErr error) error {
	failure := fault.From(writeErr)
	held, versionID, err := c.store.read(ctx)
	switch {
	case err == nil && held == c.key:
		c.state.VersionID = types.StringValue(versionID)
		return nil
	case err != nil || fault.MayHaveLanded(writeErr):
		failure.Cause += " The new key " + made.id + " was kept, since it may have been stored."
		failure.Fix += "\n\n" + c.user.howToDelete("Then plan again. If the secret holds the key, it is adopted. If not, delete it:", keyList{made})
		return failure
	}
	if deleted, _ := onceVisible(ctx, func() (bool, error) { return c.user.delete(ctx, made.id) }); deleted {
		failure.Cause += " The new key was not stored, so it has been deleted again."
	} else {
		failure.Cause += " The new key " + made.id + " was not stored, and could not be deleted again."
		failure.Fix += "\n\n" + c.user.howToDelete("Its secret is lost, so delete it:", keyList{made})
	}
	return failure
}
