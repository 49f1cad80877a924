package accesskey

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/report"
)

// Create saves nothing after a failure. Terraform would taint it and then delete
// the key, whereas the next create adopts a key that reached the secret.
func (r *accessKey) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var plan model
	if diags.Append(req.Plan.Get(ctx, &plan)...); diags.HasError() {
		return
	}
	if made := r.create(ctx, plan, diags); !diags.HasError() {
		diags.Append(save(ctx, &made.state, made.private, &resp.State, resp.Identity, resp.Private)...)
	}
}

func (r *accessKey) create(ctx context.Context, plan model, diags *diag.Diagnostics) *change {
	c := &change{accessKey: r, plan: plan, private: privateState{Owner: rand.Text()}, diags: diags}
	defer r.lock(plan.User)()
	if report.Error(diags, c.apply(ctx)); !diags.HasError() {
		r.owners.Store(c.state.ID.ValueString(), c.private.Owner)
	}
	return c
}

// Update saves as much as was done, also after a failure.
func (r *accessKey) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	c := &change{accessKey: r, private: loadPrivate(ctx, req.Private, diags), diags: diags}
	diags.Append(req.Plan.Get(ctx, &c.plan)...)
	if diags.Append(req.State.Get(ctx, &c.state)...); diags.HasError() {
		return
	}
	if c.plan.User.Equal(c.state.User) {
		report.Error(diags, c.apply(ctx))
	} else {
		c = c.replace(ctx)
	}
	diags.Append(save(ctx, &c.state, c.private, &resp.State, resp.Identity, resp.Private)...)
}

// replace gives a new user a key, and returns the change whose state is to be
// saved. The old keys stay in state until they are deleted, so that the next
// apply finishes the job: it adopts the new key from the secret.
func (c *change) replace(ctx context.Context) *change {
	successor := c.create(ctx, c.plan, c.diags)
	if c.diags.HasError() {
		return c
	}
	if c.deleteKeys(ctx, &c.state, c.private, c.diags); c.diags.HasError() {
		return c
	}
	return successor
}

func (r *accessKey) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	var state model
	private := loadPrivate(ctx, req.Private, diags)
	if diags.Append(req.State.Get(ctx, &state)...); !diags.HasError() {
		r.deleteKeys(ctx, &state, private, diags)
	}
}

func (r *accessKey) deleteKeys(ctx context.Context, state *model, private privateState, diags *diag.Diagnostics) {
	defer r.lock(state.User)()
	ctx = call.For(ctx, "delete the access key of user", state.User.ValueString())
	owner, err := r.userOf(ctx, state)
	for _, id := range []string{state.PreviousID.ValueString(), state.ID.ValueString()} {
		if mark, taken := r.owners.Load(id); taken && mark != private.Owner {
			diags.AddWarning("The access key was kept", fmt.Sprintf(
				"Key %s of user %s was not deleted, because this resource's replacement has adopted it. To get a new key, change `rotation`.", id, state.User))
		} else if id != "" && err == nil {
			_, err = owner.delete(ctx, id)
		}
	}
	report.Error(diags, err)
}

// change is one create or update. Each step records in state what it has done.
type change struct {
	*accessKey
	plan, state model // state is empty for a create
	private     privateState
	diags       *diag.Diagnostics

	user  user
	store store
	keys  keyList    // the user's
	held  credential // in the planned members, even if it is no key of the user
	key   credential // the user's key that is stored, or the zero value
	// obsolete names the members that the key has been in, if they are in the same secret.
	obsolete map[string]string
}

func (c *change) apply(ctx context.Context) error {
	ctx = call.For(call.AfterWrites(ctx), "manage the access key of user", c.plan.User.ValueString())
	if err := c.observe(ctx); err != nil {
		return err
	}
	// The first value after a create, an import or a move is only recorded.
	due := !c.state.SecretID.IsNull() && !c.plan.Rotation.Equal(c.state.Rotation) && !c.private.Rotated
	var err error
	switch {
	case !c.plan.ID.IsUnknown() && c.key.id != c.plan.ID.ValueString():
		return c.user.client.Fail(ctx, &fault.Error{Cause: "The key, or the secret, has changed since the plan was made. Nothing was changed.", Fix: "Plan again."})
	case c.key.id == "" || due:
		err = c.issue(ctx)
	case c.plan.VersionID.IsUnknown():
		err = c.write(ctx, c.key)
	}
	if err != nil {
		return err
	}
	c.state.User, c.state.SecretID, c.state.Keys, c.state.Rotation = c.plan.User, c.plan.SecretID, c.plan.Keys, c.plan.Rotation
	c.state.Region, c.private = types.StringValue(c.store.client.Region()), privateState{Owner: c.private.Owner}
	return c.finish(ctx)
}

// observe finds the key that is in use. It changes nothing but that key's status.
func (c *change) observe(ctx context.Context) (err error) {
	if c.user, err = c.userOf(ctx, &c.plan); err != nil {
		return err
	}
	if c.store, err = c.openStore(ctx, &c.plan); err != nil {
		return err
	}
	if c.held, _, err = c.store.read(ctx); err != nil {
		return err
	}
	before, err := c.heldBefore(ctx)
	if err != nil {
		return err
	}
	expected := cmp.Or(before.id, c.held.id, c.state.ID.ValueString())
	if c.keys, err = c.user.list(ctx, func(keys keyList) bool { return expected == "" || keys.has(expected) }); err != nil {
		return err
	}
	// A key that is moving wins, unless its new place already holds a newer one.
	if c.key = c.held; c.keys.has(before.id) && !c.others().has(c.held.id) {
		c.key = before
	}
	if err := c.confirmKey(ctx); err != nil {
		return err
	}
	recorded := c.state.Status
	c.private.Rotated = c.state.follow(c.keys, c.key.id) || c.private.Rotated
	if !recorded.IsNull() && !recorded.Equal(c.plan.Status) {
		// A list that lags must not cancel a planned change of status.
		c.state.Status = recorded
	}
	if !c.plan.ID.IsUnknown() && c.plan.KeepPrevious.ValueBool() && c.key.id == c.plan.ID.ValueString() {
		// If the previous key has gone since the plan, that is for the next refresh to record.
		c.state.PreviousID = c.plan.PreviousID
	}
	return nil
}

// heldBefore returns the key in the members that the state names, if the plan names others.
func (c *change) heldBefore(ctx context.Context) (credential, error) {
	if c.state.SecretID.IsNull() || c.plan.storesLike(&c.state) {
		return credential{}, nil
	}
	old, err := c.openStore(ctx, &c.state)
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.PendingDeletion) {
		return credential{}, nil
	}
	if err != nil {
		return credential{}, err
	}
	held, _, err := old.read(ctx)
	if old.secret.ARN == c.store.secret.ARN && held.id == c.state.ID.ValueString() {
		c.obsolete = old.names
	}
	return held, err
}

// confirmKey settles whether the user has the stored key, where a list that
// lags would do harm: a create would adopt a deleted key, or an update replace
// a working one. Setting the key's status is a write, so its answer is current.
func (c *change) confirmKey(ctx context.Context) error {
	listed := c.keys.has(c.key.id)
	if c.key.id == "" || (listed && !c.state.ID.IsNull()) {
		return nil
	}
	exists, err := c.user.setStatus(ctx, c.key.id, c.plan.Status.ValueString())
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

func (c *change) write(ctx context.Context, key credential) error {
	versionID, err := c.store.write(ctx, key, c.held, c.obsolete)
	if err == nil {
		c.state.VersionID = types.StringValue(versionID)
	}
	return err
}

// finish sets the stored key's status, and ends the overlap if the plan says so.
func (c *change) finish(ctx context.Context) error {
	if !c.state.Status.Equal(c.plan.Status) {
		exists, err := onceVisible(ctx, func() (bool, error) { return c.user.setStatus(ctx, c.key.id, c.plan.Status.ValueString()) })
		if !exists && err == nil {
			err = c.user.client.Fail(ctx, &fault.Error{Cause: "IAM does not have key " + c.key.id + ", so its status was not set.", Fix: "Plan again."})
		}
		if err != nil {
			return err
		}
		c.state.Status = c.plan.Status
	}
	if !c.plan.KeepPrevious.ValueBool() {
		if err := c.deletePrevious(ctx); err != nil {
			return err
		}
	}
	c.state.KeepPrevious = c.plan.KeepPrevious
	if others := c.others(); len(others) > 0 {
		c.diags.AddWarning("The user has another access key", c.user.howToDelete(fmt.Sprintf(
			"User %s has a key that this resource cannot prove is its own, so the next rotation will find no room. "+
				"A run that was cut short, or lost state, can leave one. If nothing uses it, delete it:", c.plan.User), others))
	}
	return nil
}

// others lists the user's keys that are not provably this resource's.
func (c *change) others() keyList {
	return c.keys.without(c.state.ID.ValueString(), c.state.PreviousID.ValueString())
}

func (c *change) deletePrevious(ctx context.Context) error {
	if id := c.state.PreviousID.ValueString(); id != "" {
		if _, err := c.user.delete(ctx, id); err != nil {
			return err
		}
		c.keys, c.state.PreviousID = c.keys.without(id), types.StringNull()
	}
	return nil
}
