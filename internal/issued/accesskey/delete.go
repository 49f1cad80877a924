package accesskey

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/managed"
	"terraform-provider-mayfly/internal/report"
)

func (r *accessKey) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, private := managed.Decode[model](ctx, req.State, diags), loadPrivate(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	ctx = call.For(ctx, "delete the access key of user", state.User.ValueString())
	if state.Carrying.ValueBool() {
		// Terraform keeps the prior object whole only if the reply has no state. A tainted one would lose its private state.
		resp.State.RemoveResource(ctx)
		report.Error(diags, call.Fail(ctx, "", wouldLoseCarried()))
		return
	}
	if private.Owner == "" {
		_ = json.Unmarshal([]byte(state.Owner.ValueString()), &private.ownership) // A resource that made no mark has no `owner`.
	}
	report.Error(diags, r.destroy(ctx, state, private.ownership, diags))
}

func (r *accessKey) destroy(ctx context.Context, state *model, own ownership, diags *diag.Diagnostics) error {
	owner, err := r.userOf(ctx, state)
	if err != nil {
		return err
	}
	unlock, err := r.lock(ctx, state)
	if err != nil {
		return err
	}
	defer unlock()
	own.Owner = cmp.Or(own.Owner, rand.Text())
	here, shared, err := r.leaveSecret(ctx, state, own)
	if err != nil {
		return err
	}
	for _, id := range []string{state.PreviousID.ValueString(), state.ID.ValueString()} {
		if id == "" {
			continue
		}
		// A key that stays keeps its marks in both places, since a resource that adopts it in one knows nothing of the other.
		adopted := shared
		if slices.ContainsFunc(own.Copies, func(left keyCopy) bool { return left.KeyID == id && r.isInUse(ctx, left, own) }) {
			if adopted = true; here != (place{}) {
				_, _ = r.mark(ctx, here, own.Owner+":"+id) // A destroy needs no right to move labels.
			}
		}
		if !adopted {
			if adopted, err = r.leaveCopies(ctx, own, id); err != nil {
				return err
			}
		}
		if adopted {
			warnOfKeptKey(owner, id, diags)
		} else if _, err := owner.delete(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// leaveSecret removes the resource's mark, and returns its place and whether another resource has its key there.
func (r *accessKey) leaveSecret(ctx context.Context, state *model, own ownership) (here place, shared bool, err error) {
	if state.isJustImported() {
		return here, false, nil
	}
	s, err := r.openStore(ctx, state)
	if hasGone(err) {
		return here, false, nil
	}
	if err != nil {
		failure := fault.From(err)
		failure.Cause += " Only the secret can show whether another resource has the key too, so the key was not deleted."
		return here, false, failure
	}
	marks, err := r.leave(ctx, s.place, own.Owner)
	if !own.Marked && slices.Contains(marks, unmarkedHolder) {
		_, _ = r.unmark(ctx, s.place, unmarkedHolder)
	}
	shared = slices.ContainsFunc(own.others(marks), func(mark string) bool {
		return slices.Contains([]string{"", state.ID.ValueString(), state.PreviousID.ValueString()}, keyOfMark(mark))
	})
	return s.place, shared, err
}

// deletePrevious ends the overlap. Other resources on the same members follow
// the secret to its new key, so only one that has the key elsewhere still needs it.
func (c *change) deletePrevious(ctx context.Context) error {
	id := c.state.PreviousID.ValueString()
	if id == "" {
		return nil
	}
	adopted, err := c.leaveCopies(ctx, c.private.ownership, id)
	if err != nil {
		return err
	}
	marks, err := c.leave(ctx, c.store.place, c.private.Owner+":"+id)
	if err != nil {
		return err
	}
	if adopted || slices.ContainsFunc(c.private.others(marks), func(mark string) bool { return keyOfMark(mark) == id }) {
		warnOfKeptKey(c.user, id, c.diags)
	} else {
		if _, err := c.user.delete(ctx, id); err != nil {
			return err
		}
		c.keys = c.keys.without(id)
		c.state.noteExposure(c.keys, c.private)
	}
	c.state.PreviousID = types.StringNull()
	return nil
}

func warnOfKeptKey(owner user, id string, diags *diag.Diagnostics) {
	diags.AddWarning("The access key was kept", fmt.Sprintf(
		"Key %s of user %q was not deleted, because another resource may have it too: this one's replacement, "+
			"or one in this or another state. "+
			"The last of them to be destroyed deletes it.\n\nIf that state is lost, and nothing uses the key, delete it:\n\n  %s",
		id, owner.name, owner.deleteCommand(id)))
}
