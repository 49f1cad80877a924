package accesskey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"terraform-provider-mayfly/internal/fault"
)

// observe finds the key that is in use. It changes nothing but that key's status.
func (c *change) observe(ctx context.Context) (err error) {
	if c.user, err = c.userOf(ctx, c.planned); err != nil {
		return err
	}
	if c.store, err = c.openStore(ctx, c.planned); err != nil {
		return err
	}
	members, err := c.store.readConfirmed(ctx)
	if err != nil {
		return err
	}
	c.held = c.store.held(members)
	if err := c.observeOldPlace(ctx); err != nil {
		return err
	}
	if c.carries() {
		c.moving = c.carriedCredential()
		c.seen.contradictsCarried = c.store.contradicts(members, c.moving)
	}
	expected := cmp.Or(c.moving.id, c.held.id, c.state.ID.ValueString())
	if c.keys, err = c.user.list(ctx, func(keys keyList) bool { return expected == "" || keys.has(expected) }); err != nil {
		return err
	}
	if err := c.chooseKey(ctx); err != nil {
		return err
	}
	if err := c.confirmKey(ctx); err != nil {
		return err
	}
	c.seen.heldID, c.seen.keyMissing = c.key.id, !c.keys.has(c.state.ID.ValueString())
	if refusal := c.refusal(); refusal != nil {
		return c.user.client.Fail(ctx, refusal)
	}
	isNew := c.others().has(c.key.id)
	c.adopts = isNew && (c.prior == nil || c.prior.isJustImported() || (c.hasMoved() && !c.hasMarkHere()))

	recorded := c.state.Status
	c.private.Rotated = c.state.follow(c.keys, c.key.id, time.Now()) || c.private.Rotated
	c.state.noteExposure(c.keys, c.private)
	if !recorded.IsNull() && !recorded.Equal(c.planned.Status) {
		// A list that lags must not cancel a planned change of status.
		c.state.Status = recorded
	}
	return nil
}

// observeOldPlace reads the members that the state names, if the plan names others.
func (c *change) observeOldPlace(ctx context.Context) error {
	if c.prior == nil || c.prior.isJustImported() {
		return nil
	}
	if c.planned.storesLike(c.prior) {
		c.old = c.store
		return nil
	}
	old, err := c.openStore(ctx, c.prior)
	if hasGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	members, err := old.readConfirmed(ctx)
	c.old, c.moving = old, old.held(members)
	if old.secret.ARN == c.store.secret.ARN && c.moving.id == c.prior.ID.ValueString() && !c.sharesOldPlace() {
		c.obsolete = old.names
	}
	return err
}

func (c *change) hasMoved() bool {
	return c.prior != nil && !c.prior.isJustImported() && c.old.place != c.store.place
}

// hasMarkHere shows, for a key that is moving, that an earlier run of this resource has been here.
func (c *change) hasMarkHere() bool {
	return slices.Contains(c.store.place.marksIn(c.store.secret), c.private.Owner)
}

// chooseKey decides between the key that is moving and what its new place holds.
func (c *change) chooseKey(ctx context.Context) error {
	c.key = c.held
	if !c.hasMoved() {
		// The member that holds the secret may have a new name, under which there is nothing yet, or other text.
		if c.moving.id != "" && (c.held.id == "" || c.moving.id == c.prior.ID.ValueString()) {
			c.key = c.moving
		}
		return nil
	}
	if c.held.id != "" && !c.keys.has(c.held.id) {
		// Writing over a key loses its secret, so a list that lags must not hide it.
		keys, err := c.user.list(ctx, func(keys keyList) bool { return keys.has(c.held.id) })
		if c.keys = keys; err != nil {
			return err
		}
	}
	switch isAnother := c.others().has(c.held.id); {
	case isAnother && !c.hasMarkHere() && c.keys.has(c.state.ID.ValueString()):
		return c.user.client.Fail(ctx, &fault.Error{
			Cause: fmt.Sprintf("The secret holds key %s of the same user, and this resource has key %s. Nothing was changed.",
				c.held.id, c.state.ID.ValueString()),
			Fix: chooseOneKey,
		})
	case !isAnother && c.keys.has(c.moving.id):
		c.key = c.moving
	}
	return nil
}

// confirmKey settles whether the user has the stored key, where a list that
// lags would do harm: a create would adopt a deleted key, or an update replace
// a working one. Setting the key's status is a write, so its answer is current.
func (c *change) confirmKey(ctx context.Context) error {
	listed := c.keys.has(c.key.id)
	if c.key.id == "" || (listed && !c.state.ID.IsNull()) {
		return nil
	}
	exists, err := c.user.setStatus(ctx, c.key.id, c.planned.Status.ValueString())
	switch {
	case err != nil:
		return err
	case !exists:
		c.keys, c.key = c.keys.without(c.key.id), credential{}
	case !listed:
		return c.user.client.Fail(ctx, &fault.Error{
			Cause: "IAM has key " + c.key.id + ", which the secret holds, but does not list it yet. No key was issued.",
			Fix:   "IAM's reads can lag its writes. Wait a moment, then run again.",
		})
	}
	return nil
}
