package accesskey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/fault"
)

// issue makes a key and stores it. The newest of the resource's keys that still
// exists may be in use, so it stays, and becomes the previous key.
func (c *change) issue(ctx context.Context) error {
	made, secret, err := c.user.create(ctx, c.keys)
	if err != nil {
		return err
	}
	c.key = credential{made.id, secret}
	c.memory().issued.Store(made.id, true)
	if err := c.write(ctx, c.key); err != nil {
		if err := c.afterFailedWrite(ctx, made, err); err != nil {
			return err
		}
	}
	if c.keys.has(c.state.ID.ValueString()) {
		c.state.PreviousID = c.state.ID
	}
	c.state.setCurrent(made)
	c.state.Changed(made.created)
	return nil
}

// makeRoom deletes the previous key, if the user has two and both are the resource's.
func (c *change) makeRoom(ctx context.Context) (err error) {
	bothOurs := func(keys keyList) bool {
		return keys.has(c.state.ID.ValueString()) && keys.has(c.state.PreviousID.ValueString())
	}
	hasRoom := func(keys keyList) bool { return len(keys) < maxKeys || bothOurs(keys) }
	if !hasRoom(c.keys) {
		// The list may still show a key that has just been deleted.
		c.keys, err = c.user.list(ctx, hasRoom)
	}
	if err == nil && bothOurs(c.keys) {
		err = c.deletePrevious(ctx)
	}
	if err != nil || len(c.keys) < maxKeys {
		return err
	}
	return c.user.client.Fail(ctx, &fault.Error{
		Cause: "The user already has two access keys, which is the most that AWS allows, and this resource will not delete one " +
			"that it cannot prove is its own. A run that was cut short can leave such a key. Nothing was changed.",
		Fix: c.user.howToDelete("Delete one that nothing uses, then apply again:", c.others()),
	})
}

// afterFailedWrite returns nil if the new key turns out to be stored. It deletes
// the key only if a read shows that it is not, and no write can still arrive.
func (c *change) afterFailedWrite(ctx context.Context, made key, writeErr error) error {
	failure := fault.Settled(writeErr)
	members, err := c.store.readConfirmed(ctx)
	switch {
	case err == nil && c.store.held(members) == c.key:
		c.state.VersionID = types.StringValue(members.VersionID)
		return nil
	case err != nil || fault.MayHaveLanded(writeErr):
		failure.Cause += " The new key " + made.id + " was kept, since it may have been stored."
		failure.Fix += "\n\n" + c.user.howToDelete("Then plan again. If the secret holds the key, it is adopted. "+
			"If not, delete it:", keyList{made})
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
