package accesskey

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

// Create saves nothing after a failure. Terraform would taint it and then delete
// the key, whereas the next create adopts a key that reached the secret.
func (r *accessKey) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	c := r.newChange(situation{planned: managed.Decode[model](ctx, req.Plan, diags)}, diags)
	if diags.HasError() {
		return
	}
	if report.Error(diags, c.apply(ctx)); !diags.HasError() {
		diags.Append(save(ctx, &c.state, c.private, &resp.State, resp.Identity, resp.Private)...)
	}
}

// Update saves as much as was done, also after a failure.
func (r *accessKey) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	c := r.newChange(situation{
		prior: managed.Decode[model](ctx, req.State, diags), planned: managed.Decode[model](ctx, req.Plan, diags),
		private: loadPrivate(ctx, req.Private, diags),
	}, diags)
	if diags.HasError() {
		return
	}
	if c.hasNewUser() {
		report.Error(diags, c.applyToNewUser(ctx))
	} else {
		report.Error(diags, c.apply(ctx))
	}
	if diags.Append(save(ctx, &c.state, c.private, &resp.State, resp.Identity, resp.Private)...); !diags.HasError() {
		managed.FillUnknowns(ctx, req.Plan, &c.state, &resp.State, diags)
	}
}

// change is one create or update. Each step records in state what it has done.
type change struct {
	*accessKey
	situation

	state model // starts as the prior state
	diags *diag.Diagnostics

	user  user
	keys  keyList // the user's
	store store   // the planned members
	old   store   // the members that the prior state names, unless their secret has gone

	held   credential // in the planned members, even if it is no key of the user
	moving credential // in the old members, if the plan names others, or carried by a move
	key    credential // the user's key that is in use, or the zero value
	adopts bool       // whether that key comes from another resource, or from nobody known
	// obsolete names the old members, if the write is to remove them.
	obsolete map[string]string
}

func (r *accessKey) newChange(s situation, diags *diag.Diagnostics) *change {
	c := &change{accessKey: r, situation: s, diags: diags}
	c.private.Owner = cmp.Or(c.private.Owner, rand.Text())
	if s.prior != nil {
		c.state = *s.prior
	}
	return c
}

// applyToNewUser is for a plan that could not show a replacement. It deletes nothing.
func (c *change) applyToNewUser(ctx context.Context) error {
	ctx = call.For(ctx, "update the access key of user", c.prior.User.ValueString())
	old, err := c.userOf(ctx, c.prior)
	if err != nil {
		return err
	}
	remains := func(keys keyList) bool {
		return keys.has(c.prior.ID.ValueString()) || keys.has(c.prior.PreviousID.ValueString())
	}
	keys, err := call.Until(ctx, call.Lag, func() (keyList, error) { return old.listOnce(ctx) },
		func(keys keyList, _ error) bool { return !remains(keys) })
	switch {
	case err != nil && !fault.HasCode(err, noSuchEntity):
		return err
	case remains(keys):
		return old.client.Fail(ctx, &fault.Error{
			Cause: "`user` has changed, which needs a replacement, and the plan showed an update. Nothing was changed.",
			Fix:   "Plan again with a refresh, which shows the replacement. `replace_triggered_by` gets it in one apply.",
		})
	}
	successor := c.newChange(situation{planned: c.planned}, c.diags)
	if err := successor.apply(ctx); err != nil {
		return err
	}
	_, _, _ = c.leaveSecret(ctx, c.prior, c.private.ownership) // If the mark stays, no harm is done: its keys have gone.
	// Whoever follows the number must see it rise, even if the new user's key is an old one.
	successor.state.Number = c.prior.Number
	successor.state.Changed(time.Now())
	c.state, c.private = successor.state, successor.private
	return nil
}

func (c *change) apply(ctx context.Context) error {
	ctx = call.For(call.AfterWrites(ctx), "manage the access key of user", c.planned.User.ValueString())
	unlock, err := c.lock(ctx, c.planned)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.observe(ctx); err != nil {
		return err
	}
	if !c.planned.ID.IsUnknown() && c.key.id != c.planned.ID.ValueString() {
		return c.user.client.Fail(ctx, &fault.Error{
			Cause: "The key, or the secret, has changed since the plan was made. Nothing was changed.", Fix: "Plan again.",
		})
	}
	if _, isFresh := c.memory().issued.Load(c.held.id); isFresh && c.held.id != c.key.id {
		// No plan could warn of this, since the key did not exist yet.
		return c.user.client.Fail(ctx, &fault.Error{
			Cause: "This run has just stored another user's key, " + c.held.id + ", in the same members. Nothing was changed.",
			Fix:   "Give each resource its own `keys`, or its own secret.",
		})
	}
	issues := c.key.id == "" || (c.prior != nil && c.rotates() == yes)
	endsOverlap := c.prior != nil && c.endsOverlap() == yes
	if err := c.prepare(ctx, issues); err != nil {
		return err
	}
	if issues {
		// AWS shows the new key's secret once, so nothing from here on may stop half-way.
		ctx = call.Uninterrupted(ctx)
		if err := c.issue(ctx); err != nil {
			return err
		}
	}
	c.leaveOldPlace(ctx)
	c.record(ctx)
	if err := c.setStatus(ctx); err != nil {
		return err
	}
	// The plan has shown either that no previous key is left, or that this one goes.
	if c.planned.PreviousID.IsNull() || (endsOverlap && c.state.PreviousID.Equal(c.prior.PreviousID)) {
		if err := c.deletePrevious(ctx); err != nil {
			return err
		}
	}
	c.state.KeepPrevious = c.planned.KeepPrevious
	c.warnOfOthers()
	return c.markKey(ctx)
}

// prepare stores the key that is in use, and makes room if another is to be issued.
func (c *change) prepare(ctx context.Context, issues bool) error {
	if !issues {
		if !c.planned.VersionID.IsUnknown() {
			return nil
		}
		return c.write(ctx, c.key)
	}
	if err := c.store.client.AwaitRotation(inSecret(ctx, c.store.secret.ARN), c.store.secret.ARN); err != nil {
		return err
	}
	if c.hasMoved() && c.key.id != "" {
		// With its mark already here, a run that is killed can be told from a sibling.
		if _, err := c.store.write(ctx, c.key, c.held, nil); err != nil {
			return err
		}
		c.held = c.key
		_, _ = c.mark(ctx, c.store.place, c.private.Owner) // It is tried again at the end.
	}
	return c.makeRoom(ctx)
}

func (c *change) write(ctx context.Context, key credential) error {
	versionID, err := c.store.write(ctx, key, c.held, c.obsolete)
	if err == nil {
		c.state.VersionID = types.StringValue(versionID)
	}
	return err
}

// record takes the planned arguments into state, once the key is stored.
func (c *change) record(ctx context.Context) {
	state, plan := &c.state, c.planned
	state.User, state.SecretID, state.Keys, state.Rotation = plan.User, plan.SecretID, plan.Keys, plan.Rotation
	state.Region, state.RotateAfter, state.Overlap = types.StringValue(c.store.client.Region()), plan.RotateAfter, plan.Overlap
	state.KeepExisting, state.Overwrite = plan.KeepExisting, plan.Overwrite
	if c.carries() {
		state.Changed(time.Now())
	} else if plan.ChangedAt.IsUnknown() {
		c.date(ctx, state)
	}
	own := c.private.ownership
	own.Copies = slices.DeleteFunc(own.Copies, func(left keyCopy) bool { return !c.keys.has(left.KeyID) })
	c.private = privateState{ownership: own, ExposedID: c.private.ExposedID}
}

func (c *change) setStatus(ctx context.Context) error {
	if c.state.Status.Equal(c.planned.Status) {
		return nil
	}
	exists, err := onceVisible(ctx, func() (bool, error) { return c.user.setStatus(ctx, c.key.id, c.planned.Status.ValueString()) })
	if !exists && err == nil {
		err = c.user.client.Fail(ctx, &fault.Error{
			Cause: "IAM does not have key " + c.key.id + ", so its status was not set.",
			Fix:   "Plan again.",
		})
	}
	if err == nil {
		c.state.Status = c.planned.Status
	}
	return err
}

func (c *change) warnOfOthers() {
	if others := c.others(); len(others) > 0 {
		c.diags.AddWarning("The user has another access key", c.user.howToDelete(fmt.Sprintf(
			"User %s has a key that this resource cannot prove is its own, so the next rotation will find no room. "+
				"Another resource may manage it, or a run that was cut short may have left it. If nothing manages or uses it, delete it:", c.planned.User), others))
	}
}

// others lists the user's keys that are not provably this resource's.
func (c *change) others() keyList {
	return c.keys.without(c.state.ID.ValueString(), c.state.PreviousID.ValueString())
}
